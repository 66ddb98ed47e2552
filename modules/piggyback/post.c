/* Carries data of any size to one peer over a twin, under a tag that serves as its ticket. */
#include "channel.h"
#include "orphans.h"

#include <stdlib.h>

enum {
    LEAST_TAG_LIMIT = 32767, /* that the standard promises */
    PIECE = 1 << 30,         /* a shorter piece is the last */
};

int32_t post_ticket(void)
{
    static _Atomic uint32_t posts;
    uint32_t limit =
        provider.tag_limit > LEAST_TAG_LIMIT ? (uint32_t)provider.tag_limit : LEAST_TAG_LIMIT;
    return (int32_t)(STRATA_TWIN_TAGS + posts++ % (limit - STRATA_TWIN_TAGS));
}

bool post_send(const strata_comm_t *comm, int peer, int32_t ticket, const void *data, size_t bytes)
{
    MPI_Comm twin = channel_twin(comm);
    if (twin == MPI_COMM_NULL || ticket < STRATA_TWIN_TAGS)
        return false;
    for (size_t done = 0, piece = PIECE; piece == PIECE; done += piece) {
        piece = bytes - done < PIECE ? bytes - done : PIECE;
        MPI_Request request;
        char *copy = malloc(piece + 1);
        if (copy != NULL && piece > 0)
            memcpy(copy, (const char *)data + done, piece);
        if (copy == NULL || library.Isend(copy, (int)piece, MPI_BYTE, peer, ticket, twin,
                                          &request) != MPI_SUCCESS) {
            free(copy);
            return false;
        }
        orphans_adopt_post(request, copy);
    }
    return true;
}

/* Returns the piece's size, or -1. */
static int fetch_piece(MPI_Comm twin, int peer, int32_t ticket, char **data, size_t done)
{
    MPI_Message message;
    MPI_Status status;
    if (library.Mprobe(peer, ticket, twin, &message, &status) != MPI_SUCCESS)
        return -1;
    int piece = (int)strata_status_bytes(&status);
    char *larger = realloc(*data, done + (size_t)piece + 1);
    if (larger != NULL)
        *data = larger;
    /* Without memory the message is still taken, by truncation. */
    int error = library.Mrecv(larger != NULL ? larger + done : NULL, larger != NULL ? piece : 0,
                              MPI_BYTE, &message, &status);
    return larger != NULL && error == MPI_SUCCESS ? piece : -1;
}

void *post_fetch(const strata_comm_t *comm, int peer, int32_t ticket, size_t *bytes)
{
    MPI_Comm twin = channel_twin(comm);
    if (twin == MPI_COMM_NULL || ticket < STRATA_TWIN_TAGS)
        return NULL;
    char *data = NULL;
    size_t done = 0;
    for (int piece = PIECE; piece == PIECE; done += (size_t)piece) {
        piece = fetch_piece(twin, peer, ticket, &data, done);
        if (piece < 0) {
            free(data);
            return NULL;
        }
    }
    *bytes = done;
    return data;
}
