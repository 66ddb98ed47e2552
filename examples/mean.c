/* Rank 1 sends its samples to rank 0, which prints their mean: 1. Without -DFIXED the doubles
 * travel as MPI_FLOAT, so half of them never arrive, and no MPI library complains. */
#include <mpi.h>
#include <stdio.h>

#ifdef FIXED
#define SAMPLE_TYPE MPI_DOUBLE
#else
#define SAMPLE_TYPE MPI_FLOAT
#endif

enum {
    COUNT = 1000
};

static double samples[COUNT];

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1) {
        for (int i = 0; i < COUNT; i++)
            samples[i] = 1;
        MPI_Send(samples, COUNT, SAMPLE_TYPE, 0, 5, MPI_COMM_WORLD);
    } else if (rank == 0) {
        double sum = 0;
        MPI_Recv(samples, COUNT, SAMPLE_TYPE, 1, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int i = 0; i < COUNT; i++)
            sum += samples[i];
        printf("the mean is %g\n", sum / COUNT);
    }
    MPI_Finalize();
    return 0;
}
