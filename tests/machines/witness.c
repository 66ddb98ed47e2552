/* A module that says whether the callers that the stubs note lie in the program's main. */
#include <stdio.h>
#include <strata/chain.h>
#include <strata/module.h>

enum {
    MAIN_SIZE = 2048
};

int main(int argc, char **argv);

static strata_status_t witness_open(strata_instance_t *self, const void *config)
{
    (void)self, (void)config;
    strata_caller_enable();
    return STRATA_OK;
}

int MPI_Barrier(MPI_Comm comm)
{
    if ((uintptr_t)strata_caller.address - (uintptr_t)main < MAIN_SIZE &&
        strata_caller.function == strata_function_id("MPI_Barrier"))
        printf("called from main\n");
    return PMPI_Barrier(comm);
}

double MPI_Wtime(void)
{
    return PMPI_Wtime() + 1;
}

STRATA_MODULE(witness, .open = witness_open);
