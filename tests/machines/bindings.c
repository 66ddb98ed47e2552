/* Fortran bindings for the small MPI. The barrier makes a helper call, as real ones do. */
#include "mpi.h"

#include <stddef.h>

void pmpi_init_(int *error)
{
    *error = PMPI_Init(NULL, NULL);
}

void mpi_barrier_(const int *comm, int *error)
{
    int word = 0;
    *error = PMPI_Allreduce(MPI_IN_PLACE, &word, 1, MPI_INT, MPI_SUM, *comm) + PMPI_Barrier(*comm);
}
