/* Carries data of any size to one peer under a tag that serves as its ticket.
 *
 * All of it travels on the world's twin, which is never freed: MPICH hands what is left on a freed
 * communicator to the next one that gets its context. A sender's tickets are one series for all
 * communicators, so they cannot be confused there. */
#include "channel.h"
#include "orphans.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    LEAST_TAG_LIMIT = 32767, /* that the standard promises */
    PIECE = 1 << 30,         /* a shorter piece is the last */
};

typedef struct address {
    MPI_Comm twin;
    int rank;
    int32_t ticket;
} address_t;

/* A post that was discarded, and may still be on its way. */
typedef struct unwanted {
    address_t address;
    struct unwanted *next;
} unwanted_t;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unwanted_t *unwanted;
static _Atomic bool lost, drained;

static void posts_sweep(void);

/* A layer below may have renumbered the world. Returns -1 for a stranger. */
static int rank_on_twin(int world_rank)
{
    const strata_members_t *world = provider.world->local;
    if (world_rank >= 0 && world_rank < world->size &&
        strata_members_world_rank(world, world_rank) == world_rank)
        return world_rank;
    for (int rank = 0; rank < world->size; rank++)
        if (strata_members_world_rank(world, rank) == world_rank)
            return rank;
    return -1;
}

static bool find_address(const strata_comm_t *comm, int peer, int32_t ticket, address_t *address)
{
    MPI_Comm twin = channel_twin(provider.world);
    if (twin == MPI_COMM_NULL || comm == NULL || peer < 0 || peer >= comm->peers->size ||
        ticket < STRATA_TWIN_TAGS)
        return false;
    *address = (address_t){twin, rank_on_twin(strata_comm_world_rank(comm, peer)), ticket};
    return address->rank >= 0;
}

int32_t post_ticket(void)
{
    static _Atomic uint32_t posts;
    uint32_t limit =
        provider.tag_limit > LEAST_TAG_LIMIT ? (uint32_t)provider.tag_limit : LEAST_TAG_LIMIT;
    return (int32_t)(STRATA_TWIN_TAGS + posts++ % (limit - STRATA_TWIN_TAGS));
}

bool post_send(const strata_comm_t *comm, int peer, int32_t ticket, const void *data, size_t bytes)
{
    address_t to;
    if (!find_address(comm, peer, ticket, &to))
        return false;
    for (size_t done = 0, piece = PIECE; piece == PIECE; done += piece) {
        piece = bytes - done < PIECE ? bytes - done : PIECE;
        MPI_Request request;
        char *copy = malloc(piece + 1);
        if (copy != NULL && piece > 0)
            memcpy(copy, (const char *)data + done, piece);
        if (copy == NULL || library.Isend(copy, (int)piece, MPI_BYTE, to.rank, ticket, to.twin,
                                          &request) != MPI_SUCCESS) {
            free(copy);
            return false;
        }
        orphans_adopt_post(request, copy);
    }
    return true;
}

/* Returns the piece's size, or -1. */
static int take_piece(MPI_Message message, MPI_Status status, char **data, size_t done)
{
    int piece = (int)strata_status_bytes(&status);
    char *larger = realloc(*data, done + (size_t)piece + 1);
    if (larger != NULL)
        *data = larger;
    /* Without memory the message is still taken, by truncation. */
    int error = library.Mrecv(larger != NULL ? larger + done : NULL, larger != NULL ? piece : 0,
                              MPI_BYTE, &message, &status);
    return larger != NULL && error == MPI_SUCCESS ? piece : -1;
}

static int fetch_piece(const address_t *from, char **data, size_t done)
{
    MPI_Message message;
    MPI_Status status;
    if (library.Mprobe(from->rank, from->ticket, from->twin, &message, &status) != MPI_SUCCESS)
        return -1;
    return take_piece(message, status, data, done);
}

void *post_fetch(const strata_comm_t *comm, int peer, int32_t ticket, size_t *bytes)
{
    address_t from;
    if (drained || !find_address(comm, peer, ticket, &from))
        return NULL;
    posts_sweep();
    char *data = NULL;
    size_t done = 0;
    for (int piece = PIECE; piece == PIECE; done += (size_t)piece) {
        piece = fetch_piece(&from, &data, done);
        if (piece < 0) {
            free(data);
            return NULL;
        }
    }
    *bytes = done;
    return data;
}

/* Returns whether the last piece is gone. */
static bool throw_away(const address_t *from)
{
    for (int piece = PIECE; piece == PIECE;) {
        MPI_Message message;
        MPI_Status status;
        int found = 0;
        if (library.Improbe(from->rank, from->ticket, from->twin, &found, &message, &status) !=
            MPI_SUCCESS)
            return true;
        if (!found)
            return false;
        char *data = NULL;
        piece = take_piece(message, status, &data, 0);
        free(data);
    }
    return true;
}

static void posts_sweep(void)
{
    pthread_mutex_lock(&lock);
    for (unwanted_t **link = &unwanted; *link != NULL;) {
        unwanted_t *post = *link;
        if (throw_away(&post->address)) {
            *link = post->next;
            free(post);
        } else {
            link = &post->next;
        }
    }
    pthread_mutex_unlock(&lock);
}

void post_discard(const strata_comm_t *comm, int peer, int32_t ticket)
{
    address_t from;
    unwanted_t *post = find_address(comm, peer, ticket, &from) ? malloc(sizeof(*post)) : NULL;
    if (post == NULL)
        return;
    pthread_mutex_lock(&lock);
    *post = (unwanted_t){from, unwanted};
    unwanted = post;
    pthread_mutex_unlock(&lock);
    posts_sweep();
}

void posts_note_loss(void)
{
    lost = true;
}

void posts_finalize(void)
{
    posts_sweep();
    MPI_Comm twin = lost ? channel_twin(provider.world) : MPI_COMM_NULL;
    for (int found = twin != MPI_COMM_NULL; found;) {
        MPI_Status status;
        if (library.Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, twin, &found, &status) != MPI_SUCCESS ||
            !found || status.MPI_TAG < STRATA_TWIN_TAGS)
            return;
        /* A callback inside MPI_Finalize might yet want this one, and must not wait for it. */
        drained = true;
        throw_away(&(address_t){twin, status.MPI_SOURCE, status.MPI_TAG});
    }
}
