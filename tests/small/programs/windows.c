/* Makes many windows, and counts those in which rank 0 does not find the sum of its own world. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WINDOWS = 200
};

static long sum_through_window(long own)
{
    long *total;
    MPI_Win window;
    MPI_Win_allocate(sizeof(long), sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &total, &window);
    *total = 0;
    MPI_Win_fence(0, window);
    MPI_Accumulate(&own, 1, MPI_LONG, 0, 0, 1, MPI_LONG, MPI_SUM, window);
    MPI_Win_fence(0, window);
    long result = *total;
    MPI_Win_free(&window);
    return result;
}

int main(int argc, char **argv)
{
    int rank, size, wrong = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (long i = 1; i <= WINDOWS; i++) {
        /* The worlds of a launch keep in step, since a direct call sees them all. */
        PMPI_Barrier(MPI_COMM_WORLD);
        wrong += sum_through_window(i) != i * size;
    }
    const char *folder = getenv("OMPI_MCA_osc_rdma_backing_directory");
    if (rank == 0)
        printf("wrong: %d, folder: %s.\n", wrong, folder != NULL ? folder : "none");
    return MPI_Finalize();
}
