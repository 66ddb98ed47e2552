/* Usage: tree DEPTH CALLS. Two threads in turn each call MPI at random leaves of a binary
 * recursion, where all paths have the same stack pointer. */
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>

static int depth, calls;

static __attribute__((noinline)) void descend(int level, unsigned way)
{
    if (level == 0) {
        MPI_Barrier(MPI_COMM_SELF);
        __asm__ volatile("# leaf");
    } else if (way & 1) {
        __asm__ volatile("# to the left");
        descend(level - 1, way >> 1);
        __asm__ volatile("# left");
    } else {
        __asm__ volatile("# to the right");
        descend(level - 1, way >> 1);
        __asm__ volatile("# right");
    }
}

static __attribute__((noinline)) void *wander(void *seed)
{
    for (int i = 0; i < calls; i++) {
        descend(depth, (unsigned)(i < 1 << depth ? i : rand_r(seed)));
        __asm__ volatile("");
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int provided;
    unsigned seed = 1;
    pthread_t thread;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    depth = (int)strtol(argv[1], NULL, 10);
    calls = (int)strtol(argv[2], NULL, 10);
    wander(&seed);
    pthread_create(&thread, NULL, wander, &seed);
    pthread_join(thread, NULL);
    MPI_Finalize();
    return 0;
}
