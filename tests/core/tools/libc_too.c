/* A tool that wraps a function of libc's as well, as I/O profilers do. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static int questions;
static int barriers;

long gethostid(void)
{
    questions++;
    return ((long (*)(void))dlsym(RTLD_NEXT, "gethostid"))() | 1;
}

int MPI_Barrier(MPI_Comm comm)
{
    barriers++;
    return PMPI_Barrier(comm);
}

int MPI_Finalize(void)
{
    printf("libc tool: %d barriers, %d host IDs\n", barriers, questions);
    return PMPI_Finalize();
}
