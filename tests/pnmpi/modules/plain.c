/* A PMPI tool that knows nothing of PnMPI. With -DTAILS it defines a name that ends in one that it
 * imports, so that the linker stores the two as one. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#ifdef TAILS
int via_PMPI_Barrier(MPI_Comm comm)
{
    return PMPI_Barrier(comm);
}
#else
#define via_PMPI_Barrier PMPI_Barrier
#endif

int MPI_Barrier(MPI_Comm comm)
{
    printf(" plain");
    return via_PMPI_Barrier(comm);
}

double MPI_Wtick(void)
{
    printf(" plain");
    return ((double (*)(void))dlsym(RTLD_DEFAULT, "PMPI_Wtick"))();
}
