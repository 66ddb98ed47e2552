/* A PMPI tool that stands for a faulty library. A blocking message's tag says what goes wrong with
 * it. Offsets count from the message's end, whatever the layers above have put before its data. */
#include "tags.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static char *pack(const void *buffer, int count, MPI_Datatype type, int *size)
{
    int room = 0;
    *size = 0;
    PMPI_Pack_size(count, type, MPI_COMM_SELF, &room);
    char *packed = calloc(1, (size_t)room + 64);
    PMPI_Pack(buffer, count, type, packed, room, size, MPI_COMM_SELF);
    return packed;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int MPI_Send(const void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm)
{
    int size;
    char *packed = pack(buffer, count, type, &size), *end = packed + size;
    if (tag == TAG_ALTERED)
        end[-FROM_END] ^= 1;
    else if (tag == TAG_TINY)
        end[-3] ^= 1;
    else if (tag == TAG_SHORTENED)
        size -= FROM_END;
    else if (tag == TAG_SHIFTED)
        memmove(end - FROM_END + 5, end - FROM_END, FROM_END - 5);
    else if (tag == TAG_ALL_SHIFTED)
        memmove(packed + 8, packed, (size_t)size - 8);
    int error = PMPI_Send(packed, size, MPI_BYTE, peer, tag, comm);
    free(packed);
    return error;
}

/* It has the library unpack the last block once more, and eight bytes too many. */
int MPI_Recv(void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    int error = PMPI_Recv(buffer, count, type, peer, tag, comm, status), size, position = 0;
    if (tag != TAG_STRAY)
        return error;
    char *packed = pack(buffer, count, type, &size);
    PMPI_Unpack(packed + size - BLOCK, BLOCK + 8, &position, (char *)buffer + 2 * (BYTES - BLOCK),
                BLOCK + 8, MPI_BYTE, MPI_COMM_SELF);
    free(packed);
    return error;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
