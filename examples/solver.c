/* Sums square roots over the ranks, and hangs: on rank 3 the tolerance becomes too small for a
 * double to meet. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum {
    STEPS = 20
};

/* Newton's method for a square root. */
static double refine(double square, double tolerance)
{
    double x = square;
    while (fabs(x * x - square) > tolerance)
        x = (x + square / x) / 2;
    return x;
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    double total = 0;
    for (int step = 0; step < STEPS; step++) {
        double tolerance = rank == 3 && step > 6 ? 1e-20 : 1e-9;
        double cell = refine(2.0 + step, tolerance);
        MPI_Allreduce(&cell, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("the total is %g\n", total);
    MPI_Finalize();
    return 0;
}
