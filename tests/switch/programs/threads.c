/* Threads take each other's freed handles, behind the same switch as requests.c. */
#include "trace.h"

#include <pthread.h>

enum {
    THREADS = 4,
    ROUNDS = 40,
    MESSAGES = 25
};

static MPI_Comm parents[THREADS];

static void exchange(MPI_Comm comm, int is_a)
{
    MPI_Request requests[2];
    int in, out = 1;
    MPI_Irecv(&in, 1, MPI_INT, 0, 0, comm, &requests[0]);
    MPI_Isend(&out, 1, MPI_INT, 0, 0, comm, &requests[1]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    SEEN(is_a ? "a:Wait a:Waitall=1" : "b:Wait b:Waitall=1");
}

static void *work(void *parent)
{
    for (long round = (MPI_Comm *)parent - parents; round < ROUNDS; round++) {
        MPI_Comm comm = named_copy(*(MPI_Comm *)parent, round % 2 ? "a" : "b");
        for (int i = 0; i < MESSAGES; i++)
            exchange(comm, round % 2 != 0);
        MPI_Comm_free(&comm);
        SEEN(round % 2 ? "a:Comm_free" : "b:Comm_free");
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    CHECK(provided == MPI_THREAD_MULTIPLE);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_SELF, &parents[i]);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, work, &parents[i]) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    MPI_Finalize();
    fputs("passed\n", stdout);
    return 0;
}
