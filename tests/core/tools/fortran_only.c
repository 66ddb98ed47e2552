/* A tool that wraps one function, and only in Fortran. */
#include <mpi.h>
#include <stdio.h>

void pmpi_barrier_(MPI_Fint *comm, MPI_Fint *error);

void mpi_barrier_(MPI_Fint *comm, MPI_Fint *error)
{
    fputs("a Fortran barrier\n", stdout);
    fflush(stdout);
    pmpi_barrier_(comm, error);
}
