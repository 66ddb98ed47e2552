/* Usage: joins works|sleeps. In one step, the rank waits for a thread that does that. */
#include <mpi.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

enum {
    STEPS = 12,
    LONG_STEP = 7,
    LONG_NS = 400 * 1000 * 1000,
};

static void *work(void *unused)
{
    struct timespec used = {0};
    while (used.tv_sec == 0 && used.tv_nsec < LONG_NS)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return unused;
}

static void *rest(void *unused)
{
    nanosleep(&(struct timespec){.tv_nsec = LONG_NS}, NULL);
    return unused;
}

int main(int argc, char **argv)
{
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    for (int step = 1; step <= STEPS; step++) {
        pthread_t thread;
        MPI_Pcontrol(1);
        if (step == LONG_STEP &&
            pthread_create(&thread, NULL, strcmp(argv[1], "works") == 0 ? work : rest, NULL) == 0)
            pthread_join(thread, NULL);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
