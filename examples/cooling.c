/* Cools one cell on each rank. With the argument "spark", rank 2's cell is hot in step 12, and
 * needs a hundred times as many substeps. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum {
    STEPS = 20,
    SUBSTEPS = 10000 /* for each degree */
};

static double cool(double heat)
{
    long substeps = (long)heat * SUBSTEPS;
    for (long i = 0; i < substeps; i++)
        heat -= heat / (double)substeps;
    return heat;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int spark = argc > 1 && strcmp(argv[1], "spark") == 0;

    double hottest = 0;
    for (int step = 1; step <= STEPS; step++) {
        MPI_Pcontrol(1); /* begins the next phase */
        double heat = 40;
        MPI_Bcast(&heat, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
        heat = cool(spark && rank == 2 && step == 12 ? 100 * heat : heat);
        MPI_Allreduce(&heat, &hottest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("the hottest cell has %.1f degrees\n", hottest);
    MPI_Finalize();
    return 0;
}
