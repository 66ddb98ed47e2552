/* Usage: pingpong [BYTES]. Two ranks pass 8 bytes, or BYTES, to and fro, in batches that alternate
 * between the MPI_ functions and the library's PMPI_ ones, which no tool sees. Prints the median
 * time of one way through MPI_, in nanoseconds, and the median ratio of neighbouring batches. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    BATCHES = 101,
    MOST_TRIPS = 1000,
    BATCH_BYTES = 4 << 20,
};

typedef struct path {
    __typeof__(MPI_Send) *send;
    __typeof__(MPI_Recv) *receive;
} path_t;

static double *message;
static int count = 1, trips = MOST_TRIPS;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static __attribute__((noinline)) double batch(const path_t *path, int rank)
{
    double began = now();
    for (int i = 0; i < trips; i++) {
        if (rank == 0)
            path->send(message, count, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
        path->receive(message, count, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            path->send(message, count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    }
    return (now() - began) / (2 * trips);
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
    long bytes = argc > 1 ? strtol(argv[1], NULL, 10) : 8;
    count = (int)((bytes + 7) / 8);
    if (bytes > BATCH_BYTES / MOST_TRIPS)
        trips = (int)(BATCH_BYTES / bytes) + 1;
    message = calloc((size_t)count + 1, sizeof(*message));
    path_t usual = {MPI_Send, MPI_Recv}, direct = {PMPI_Send, PMPI_Recv};
    double times[BATCHES], ratios[BATCHES];
    for (int i = 0; i < BATCHES; i++) {
        times[i] = batch(&usual, rank);
        ratios[i] = times[i] / batch(&direct, rank);
    }
    if (rank == 0)
        printf("result %.2f %.4f\n", median(times), median(ratios));
    free(message);
    MPI_Finalize();
    return 0;
}
