/* Makes one call of each shape that a stub must carry. */
#include "mpi.h"

#include <stdio.h>

void mpi_barrier_(const int *comm, int *error);

int main(int argc, char **argv)
{
    int world = MPI_COMM_WORLD;
    int error = MPI_Init(&argc, &argv);
    int fortran_error = 1;
    error += MPI_Barrier(world);
    error += MPI_Barrier(world);
    mpi_barrier_(&world, &fortran_error);
    error += MPI_Pcontrol(7, "text", 0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7, 7.5,
                          8, 8.5, 9, 9.5);
    printf("clock %.1f, sum %ld\n", MPI_Wtime(),
           MPI_Rget_accumulate(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13));
    return error + fortran_error + MPI_Finalize();
}
