/* Usage: ranks CALLS. Calls MPI_Comm_rank inside `counted`, and prints the least nanoseconds per
 * call of several tries. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    TRIES = 10
};

static __attribute__((noinline)) void counted(long calls)
{
    int rank;
    for (long i = 0; i < calls; i++)
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
}

int main(int argc, char **argv)
{
    long calls = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    double least = 1e9;
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank); /* lazy binding is not a cost per call */
    for (int i = 0; i < TRIES; i++) {
        double began = PMPI_Wtime();
        counted(calls / TRIES);
        double seconds = PMPI_Wtime() - began;
        least = seconds < least ? seconds : least;
    }
    printf("result %f\n", least * 1e9 * TRIES / (double)calls);
    return MPI_Finalize();
}
