/* Threads that race to make the process's first MPI call, and then call MPI together. As a shared
 * object it is what programs/opener.c opens. */
#include <mpi.h>
#include <pthread.h>

enum {
    THREADS = 4,
    CALLS = 5000
};

static pthread_barrier_t together;

static void *ask(void *unused)
{
    int flag;
    pthread_barrier_wait(&together);
    MPI_Initialized(&flag);
    return unused;
}

static void *work(void *comm)
{
    pthread_barrier_wait(&together);
    for (int i = 0; i < CALLS; i++)
        MPI_Barrier(*(MPI_Comm *)comm);
    return NULL;
}

static void run_threads(void *(*body)(void *), MPI_Comm *comms)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, body, &comms[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

int entry(void)
{
    MPI_Comm comms[THREADS];
    int provided;
    pthread_barrier_init(&together, NULL, THREADS);
    run_threads(ask, comms);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_SELF, &comms[i]);
    run_threads(work, comms);
    return MPI_Finalize() != MPI_SUCCESS || provided != MPI_THREAD_MULTIPLE;
}
