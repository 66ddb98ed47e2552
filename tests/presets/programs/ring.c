/* A correct program that uses a little of everything, on two threads if THREADS is set. The
 * argument names the one fault that it makes, on the line that bears that name. */
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CELLS = 1000,
    STEPS = 4,
    SPOILED = 99, /* see spoiler.c */
};

typedef struct lane {
    MPI_Comm comm;
    const char *fault;
    long sum;
} lane_t;

static int rank, size, left, right;

static void shift(lane_t *lane, MPI_Datatype every_other, int step)
{
    int out[CELLS], in[CELLS];
    for (int i = 0; i < CELLS; i++)
        out[i] = rank + step + i;
    MPI_Request requests[2];
    MPI_Irecv(in, CELLS, MPI_INT, left, 0, lane->comm, &requests[0]);
    MPI_Isend(out, CELLS, MPI_INT, right, 0, lane->comm, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Sendrecv(in, 1, every_other, left, 1, out, CELLS / 2, MPI_INT, right, 1, lane->comm,
                 MPI_STATUS_IGNORE);
    long own = 0, all = 0;
    for (int i = 0; i < CELLS / 2; i++)
        own += out[i];
    MPI_Allreduce(&own, &all, 1, MPI_LONG, MPI_SUM, lane->comm);
    lane->sum += all;
}

static bool is(const lane_t *lane, const char *fault)
{
    return strcmp(lane->fault, fault) == 0;
}

/* Rank 0 sends, and rank 1 receives. */
static void misuse_message(const lane_t *lane)
{
    static int pair[2], many[64];
    MPI_Comm comm = lane->comm;
    MPI_Request request;
    float real;
    if (rank == 0 && is(lane, "buffer-overrun")) {
        MPI_Send(pair, 3, MPI_INT, 1, 2, comm); /* buffer-overrun */
    } else if (rank == 0 && is(lane, "buffer-race")) {
        MPI_Isend(many, 64, MPI_INT, 1, 2, comm, &request); /* buffer-race */
        many[0]++;
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (rank == 0 && is(lane, "invalid-argument")) {
        MPI_Send(many, 1, MPI_INT, size, 2, comm); /* invalid-argument */
    } else if (rank == 0) {
        MPI_Send(many, is(lane, "broken-flow") ? 64 : 1, MPI_INT, 1,
                 is(lane, "broken-flow") ? SPOILED : 2, comm);
    } else if (rank == 1 && is(lane, "type-mismatch")) {
        MPI_Recv(&real, 1, MPI_FLOAT, 0, 2, comm, MPI_STATUS_IGNORE); /* type-mismatch */
    } else if (rank == 1) {
        MPI_Recv(many, 64, MPI_INT, 0, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE); /* broken-flow */
    }
}

static void misuse_rest(const lane_t *lane)
{
    MPI_Comm comm = lane->comm;
    MPI_Request request;
    int value = rank, most;
    if (rank == 1 && is(lane, "crash"))
        abort(); /* crash */
    while (rank == 1 && is(lane, "hang"))
        pause(); /* hang */
    if (rank < 2 && is(lane, "deadlock"))
        MPI_Recv(&value, 1, MPI_INT, 1 - rank, 3, comm, MPI_STATUS_IGNORE); /* deadlock */
    if (rank == 1 && is(lane, "leak"))
        MPI_Recv_init(&value, 1, MPI_INT, 0, 3, comm, &request); /* leak */
    MPI_Op op = rank == 1 && is(lane, "collective-mismatch") ? MPI_MIN : MPI_MAX;
    MPI_Allreduce(&value, &most, 1, MPI_INT, op, comm); /* collective-mismatch */
    if (is(lane, "wrong-result"))
        MPI_Allreduce(&value, &most, 1, MPI_INT, MPI_BXOR, comm); /* wrong-result */
}

static void *work(void *argument)
{
    lane_t *lane = argument;
    MPI_Datatype every_other;
    MPI_Type_vector(CELLS / 2, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);
    for (int step = 0; step < STEPS; step++)
        shift(lane, every_other, step);
    MPI_Type_free(&every_other);
    misuse_message(lane);
    misuse_rest(lane);
    return NULL;
}

static long sum_through_window(long own)
{
    long *total, result;
    MPI_Win window;
    MPI_Win_allocate(sizeof(long), sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &total, &window);
    *total = 0;
    MPI_Win_fence(0, window);
    MPI_Accumulate(&own, 1, MPI_LONG, 0, 0, 1, MPI_LONG, MPI_SUM, window);
    MPI_Win_fence(0, window);
    result = *total;
    MPI_Win_free(&window);
    return result;
}

int main(int argc, char **argv)
{
    bool threads = getenv("THREADS") != NULL;
    int level;
    MPI_Init_thread(&argc, &argv, threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    left = (rank + size - 1) % size;
    right = (rank + 1) % size;
    lane_t sound = {MPI_COMM_WORLD, ""}, other = {.fault = argc > 1 ? argv[1] : ""};
    MPI_Comm_dup(MPI_COMM_WORLD, &other.comm);

    pthread_t thread;
    if (threads)
        pthread_create(&thread, NULL, work, &other);
    for (int step = 0; step < STEPS; step++) {
        MPI_Pcontrol(1);
        shift(&sound, MPI_INT, step);
    }
    if (threads)
        pthread_join(thread, NULL);
    else
        work(&other);

    MPI_Comm_free(&other.comm);
    long total = sum_through_window(sound.sum + other.sum);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        printf("result %ld\n", total);
    return MPI_Finalize();
}
