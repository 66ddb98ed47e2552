/* A PMPI tool that makes a call of its own in each broadcast. */
#include <mpi.h>

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    PMPI_Barrier(comm);
    return PMPI_Bcast(buffer, count, type, root, comm);
}
