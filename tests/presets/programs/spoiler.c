/* A PMPI tool that stands for a faulty library. It spoils the last byte of a message with tag 99,
 * and rank 1's result of a reduction of integers by MPI_BXOR. */
#include <mpi.h>

enum {
    SPOILED = 99,
    ROOM = 1024
};

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int MPI_Send(const void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm)
{
    if (tag != SPOILED)
        return PMPI_Send(buffer, count, type, peer, tag, comm);
    char packed[ROOM];
    int size = 0;
    PMPI_Pack(buffer, count, type, packed, ROOM, &size, comm);
    packed[size - 1] ^= 1;
    return PMPI_Send(packed, size, MPI_BYTE, peer, tag, comm);
}

int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    int rank, error = PMPI_Allreduce(in, out, count, type, op, comm);
    PMPI_Comm_rank(comm, &rank);
    if (rank == 1 && op == MPI_BXOR && (type == MPI_INT || type == MPI_INTEGER))
        *(char *)out ^= 4;
    return error;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
