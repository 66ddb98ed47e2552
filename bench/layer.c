/* A layer for bench/chain, which counts calls of OWN and passes them to NEXT. A chain that is
 * linked by hand renames the two. */
#include <mpi.h>

#ifndef OWN
#define OWN MPI_Comm_rank
#endif
#ifndef NEXT
#define NEXT PMPI_Comm_rank
#endif

int NEXT(MPI_Comm comm, int *rank);

static volatile long calls;

int OWN(MPI_Comm comm, int *rank)
{
    int result = NEXT(comm, rank);
    calls++;
    return result;
}
