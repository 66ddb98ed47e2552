/* Usage: pingpong. Two ranks pass 8 bytes to and fro, in batches that alternate between the MPI_
 * functions and the library's PMPI_ ones, which no tool sees. Prints the median time of one way
 * through MPI_, in nanoseconds, and the median ratio of neighbouring batches. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    BATCHES = 101,
    TRIPS = 1000,
};

typedef struct path {
    __typeof__(MPI_Send) *send;
    __typeof__(MPI_Recv) *receive;
} path_t;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static __attribute__((noinline)) double batch(const path_t *path, int rank)
{
    double message = 0, began = now();
    for (int i = 0; i < TRIPS; i++) {
        if (rank == 0)
            path->send(&message, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
        path->receive(&message, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            path->send(&message, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    }
    return (now() - began) / (2 * TRIPS);
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *values)
{
    qsort(values, BATCHES, sizeof(*values), compare);
    return values[BATCHES / 2];
}

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    path_t usual = {MPI_Send, MPI_Recv}, direct = {PMPI_Send, PMPI_Recv};
    double times[BATCHES], ratios[BATCHES];
    for (int i = 0; i < BATCHES; i++) {
        times[i] = batch(&usual, rank);
        ratios[i] = times[i] / batch(&direct, rank);
    }
    if (rank == 0)
        printf("result %.2f %.4f\n", median(times), median(ratios));
    MPI_Finalize();
    return 0;
}
