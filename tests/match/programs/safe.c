/* Correct programs that look like those of unsafe.c; on four ranks or more. */
#include "cases.h"

#include <pthread.h>
#include <unistd.h>

enum {
    ROUNDS = 40
};

static int left, right;

static void send(int to, int tag)
{
    MPI_Send(out, 1, MPI_INT, to, tag, WORLD);
}

static int receive(int from, int tag)
{
    MPI_Status status;
    MPI_Recv(in, 1, MPI_INT, from, tag, WORLD, &status);
    return status.MPI_SOURCE;
}

static void rings(void)
{
    MPI_Request request;
    if (rank % 2 == 0)
        send(right, 0);
    receive(left, 0);
    if (rank % 2 == 1)
        send(right, 0);

    send(right > 0 ? right : MPI_PROC_NULL, 1);
    receive(rank > 0 ? left : MPI_PROC_NULL, 1);

    MPI_Sendrecv(out, 1, MPI_INT, right, 2, in, 1, MPI_INT, left, 2, WORLD, IGNORE);

    MPI_Bsend(out, 1, MPI_INT, right, 3, WORLD);
    MPI_Barrier(WORLD);
    receive(left, 3);

    MPI_Irecv(in + 1, 1, MPI_INT, left, 4, WORLD, &request);
    send(right, 4);
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Wait(&request, IGNORE);

    send(right > 0 ? right : MPI_PROC_NULL, 11);
    MPI_Bcast(in, 0, MPI_INT, 0, WORLD);
    receive(rank > 0 ? left : MPI_PROC_NULL, 11);

    int done = 0;
    MPI_Isend(out, 1, MPI_INT, right, 5, WORLD, &request);
    MPI_Test(&request, &done, IGNORE);
    receive(left, 5);
    MPI_Wait(&request, IGNORE);
}

static void workers(void)
{
    if (rank > 0) {
        send(0, 6);
        receive(0, 7);
    }
    for (int i = 1; rank == 0 && i < size; i++)
        send(receive(MPI_ANY_SOURCE, 6), 7);
    MPI_Barrier(WORLD);
}

/* Rank 0 may take rank 2's message first, which can happen only if rank 1's is buffered. */
static void overtaken_wildcard(int probes)
{
    MPI_Status status = {.MPI_SOURCE = MPI_ANY_SOURCE};
    if (rank == 1) {
        send(0, 8);
        send(2, 8);
    } else if (rank == 2) {
        receive(1, 8);
        send(0, 8);
    } else if (rank == 0 && probes) {
        int found = 0;
        for (int i = 0; i < 20 && !found; i++, usleep(100))
            MPI_Iprobe(2, 8, WORLD, &found, &status);
        receive(3 - receive(found ? 2 : 1, 8), 8);
    } else if (rank == 0) {
        usleep(1000);
        receive(MPI_ANY_SOURCE, 8);
        receive(MPI_ANY_SOURCE, 8);
    }
    MPI_Barrier(WORLD);
}

static void overlapped_collective(void)
{
    MPI_Request request;
    MPI_Iallreduce(out, in + 1, 1, MPI_INT, MPI_SUM, WORLD, &request);
    if (rank == 0)
        receive(1, 9);
    MPI_Wait(&request, IGNORE);
    if (rank == 1)
        send(0, 9);
}

static void *receive_late(void *unused)
{
    usleep(500);
    receive(left, 10);
    return unused;
}

static void threads(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, receive_late, NULL);
    send(right, 10);
    pthread_join(thread, NULL);
}

/* Open MPI mixes these up if some rank makes progress between their starts. */
static void duplicates(void)
{
    MPI_Comm copies[2];
    MPI_Request requests[5];
    MPI_Barrier(WORLD);
    usleep(rank == 0 ? 2000 : 0);
    MPI_Comm_idup(WORLD, &copies[0], &requests[0]);
    MPI_Irecv(in, 1, MPI_INT, left, 11, WORLD, &requests[1]);
    MPI_Isend(out, 1, MPI_INT, right, 11, WORLD, &requests[2]);
    MPI_Comm_idup(WORLD, &copies[1], &requests[3]);
    MPI_Ibarrier(WORLD, &requests[4]);
    MPI_Waitall(5, requests, (MPI_Status[5]){0});
    MPI_Comm_free(&copies[0]);
    MPI_Comm_free(&copies[1]);
}

int main(void)
{
    static char room[1 << 16];
    void *attached;
    int bytes;
    begin(MPI_THREAD_MULTIPLE);
    left = (rank + size - 1) % size;
    right = (rank + 1) % size;
    MPI_Buffer_attach(room, sizeof(room));
    for (int i = 0; i < ROUNDS; i++) {
        rings();
        workers();
        overtaken_wildcard(i % 2);
        overlapped_collective();
        threads();
    }
    for (int i = 0; i < 4; i++)
        duplicates();
    MPI_Buffer_detach(&attached, &bytes);
    return MPI_Finalize();
}
