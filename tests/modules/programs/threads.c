/* One rank, whose threads come and go, send to themselves at once and finish each other's work. */
#include "ledger.h"

#include <pthread.h>

enum {
    WAVES = 3,
    THREADS = 4,
    ROUNDS = 400,
};

#define SELF MPI_COMM_SELF

typedef struct worker {
    pthread_t thread;
    int tag, in[THREADS + 1], out[THREADS + 1];
    MPI_Request left_over;
} worker_t;

/* Each thread's messages have a size of their own, so bytes credited to the wrong request show. */
static void *work(void *argument)
{
    worker_t *self = argument;
    int tag = self->tag, count = tag + 1;
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Request requests[2];
        MPI_Datatype type;
        CALL(0, MPI_Type_contiguous(count, MPI_INT, &type));
        CALL(0, MPI_Type_commit(&type));
        if (tag % 2 == 0)
            CALL(4 * count, MPI_Irecv(self->in, THREADS, MPI_INT, 0, tag, SELF, &requests[0]));
        else
            CALL(4 * count, MPI_Irecv(self->in, 1, type, 0, tag, SELF, &requests[0]));
        CALL(4 * count, MPI_Isend(self->out, 1, type, 0, tag, SELF, &requests[1]));
        CALL(0, MPI_Type_free(&type));
        CALL(0, MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    }
    CALL(4, MPI_Irecv(self->in, THREADS, MPI_INT, 0, tag, SELF, &self->left_over));
    return NULL;
}

static void *send_much(void *type)
{
    static int much[1 << 20];
    CALL(sizeof(much), MPI_Ssend(much, 1, *(MPI_Datatype *)type, 0, 0, SELF));
    return NULL;
}

/* The probe proves that the other thread is inside its send. */
static void free_during_send(void)
{
    static int much[1 << 20];
    pthread_t sender;
    MPI_Datatype type, copy;
    CALL(0, MPI_Type_contiguous(1 << 20, MPI_INT, &type));
    CALL(0, MPI_Type_commit(&type));
    copy = type;
    pthread_create(&sender, NULL, send_much, &copy);
    CALL(0, MPI_Probe(0, 0, SELF, MPI_STATUS_IGNORE));
    CALL(0, MPI_Type_free(&type));
    CALL(sizeof(much), MPI_Recv(much, 1 << 20, MPI_INT, 0, 0, SELF, MPI_STATUS_IGNORE));
    pthread_join(sender, NULL);
}

int main(int argc, char **argv)
{
    static worker_t workers[THREADS];
    int provided = 0;
    CALL(0, MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided));
    REQUIRE(provided == MPI_THREAD_MULTIPLE);
    for (int wave = 0; wave < WAVES; wave++) {
        for (int i = 0; i < THREADS; i++) {
            workers[i].tag = i;
            pthread_create(&workers[i].thread, NULL, work, &workers[i]);
        }
        for (int i = 0; i < THREADS; i++) {
            pthread_join(workers[i].thread, NULL);
            CALL(4, MPI_Send(&wave, 1, MPI_INT, 0, i, SELF));
            CALL(0, MPI_Wait(&workers[i].left_over, MPI_STATUS_IGNORE));
        }
    }
    free_during_send();
    CALL(0, MPI_Finalize());
    return 0;
}
