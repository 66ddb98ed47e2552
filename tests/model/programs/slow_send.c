/* Stands for a library in which one send of rank 1 sleeps. */
#include <mpi.h>
#include <unistd.h>

int MPI_Send(const void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm)
{
    static int calls;
    int rank;
    PMPI_Comm_rank(comm, &rank);
    if (rank == 1 && ++calls == 10)
        usleep(400000);
    return PMPI_Send(data, count, type, peer, tag, comm);
}
