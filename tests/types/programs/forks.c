/* Forks while a thread annotates a pool, and has each child unmap memory. */
#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <strata/annotate.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_bool begun, done;
static char pool[4096];

static void *annotate(void *unused)
{
    for (size_t i = 0; !done; i++) {
        STRATA_ANNOTATE_BYTES(pool + i % 512 * 8, 8);
        begun = i > 0;
    }
    return unused;
}

int main(int argc, char **argv)
{
    int level, status = 0;
    pthread_t thread;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    void *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_create(&thread, NULL, annotate, NULL);
    while (!begun)
        usleep(1000);
    for (int i = 0; i < 20 && status == 0; i++) {
        if (fork() == 0) {
            alarm(10);
            _exit(munmap(page, 4096));
        }
        wait(&status);
    }
    done = 1;
    pthread_join(thread, NULL);
    printf("the last child's status is %d\n", status);
    MPI_Finalize();
    return status != 0;
}
