/* A job of at least 3 ranks, for several nodes. The first argument chooses what follows a barrier:
 *   first-waits  rank 0 waits while the others exchange messages, until the file "go" exists
 *   last-loops   the last rank prints its ID and its parent's, and computes until that file exists
 *   all-crash    the last rank crashes, and the others a second later
 *   last-stops   the last rank is stopped
 *   last-killed  the last rank is killed */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void exchange(MPI_Comm workers)
{
    for (int done = 0; !done; usleep(20000)) {
        done = access("go", F_OK) == 0;
        MPI_Allreduce(MPI_IN_PLACE, &done, 1, MPI_INT, MPI_LOR, workers);
    }
}

static void compute(void)
{
    printf("%ld %ld\n", (long)getpid(), (long)getppid());
    fflush(stdout);
    for (; access("go", F_OK) != 0; usleep(20000)) { /* long loop */
    }
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Comm workers;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, 0, &workers);
    const char *mode = argc > 1 ? argv[1] : "";
    MPI_Barrier(MPI_COMM_WORLD);

    if (strcmp(mode, "first-waits") == 0 && rank > 0)
        exchange(workers);
    if (strcmp(mode, "last-loops") == 0 && rank == size - 1)
        compute();
    if (strcmp(mode, "last-stops") == 0 && rank == size - 1 && sleep(1) == 0)
        raise(SIGSTOP);
    if (strcmp(mode, "all-crash") == 0 && (rank == size - 1 || sleep(1) == 0))
        raise(SIGSEGV);
    if (strcmp(mode, "last-killed") == 0 && rank == size - 1)
        raise(SIGKILL);
    MPI_Barrier(MPI_COMM_WORLD); /* at the end */
    MPI_Comm_free(&workers);
    MPI_Finalize();
    return 0;
}
