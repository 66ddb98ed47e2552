/* Usage: forks COUNT. Starts that many empty OpenMP regions of two threads. */
#include <mpi.h>
#include <stdlib.h>

static void fork_often(long count)
{
    for (long i = 0; i < count; i++) {
#pragma omp parallel num_threads(2)
        __asm__ volatile("");
    }
}

/* callgrind counts what all threads do during this. */
__attribute__((noinline)) void counted(long count)
{
    fork_often(count);
    __asm__ volatile("");
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    fork_often(10);
    counted(strtol(argv[1], NULL, 10));
    return MPI_Finalize();
}
