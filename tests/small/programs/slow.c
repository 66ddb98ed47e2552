/* A tool in which each MPI_Barrier takes at least MILLISECONDS. */
#include <mpi.h>
#include <unistd.h>

#ifndef MILLISECONDS
#define MILLISECONDS 100
#endif

int MPI_Barrier(MPI_Comm comm)
{
    usleep(MILLISECONDS * 1000);
    return PMPI_Barrier(comm);
}
