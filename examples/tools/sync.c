/* A plain PMPI tool that puts a barrier before each MPI_Reduce. */
#include <mpi.h>

int MPI_Reduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, int root,
               MPI_Comm comm)
{
    PMPI_Barrier(comm);
    return PMPI_Reduce(in, out, count, type, op, root, comm);
}
