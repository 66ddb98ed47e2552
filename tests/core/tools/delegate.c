/* A library that makes a tool's PMPI call for it, and keeps a count of its own. */
#include <mpi.h>
#include <stdio.h>

static int calls;

int delegate_barrier(MPI_Comm comm)
{
    calls++;
    return PMPI_Barrier(comm);
}

__attribute__((destructor)) static void print_calls(void)
{
    printf("delegate: %d calls\n", calls);
}
