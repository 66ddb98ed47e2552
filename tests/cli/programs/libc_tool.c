/* A PMPI tool that wraps a function of the C library too, and says where it was loaded. */
#include <dlfcn.h>
#include <errno.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int commands;

__attribute__((constructor)) static void announce(void)
{
    printf("loaded into %s\n", program_invocation_short_name);
    fflush(stdout);
}

int system(const char *command)
{
    int (*next)(const char *) = (int (*)(const char *))dlsym(RTLD_NEXT, "system");
    commands++;
    return next(command);
}

int MPI_Finalize(void)
{
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        printf("libc tool saw %d commands\n", commands);
    return PMPI_Finalize();
}
