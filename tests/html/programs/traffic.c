/* Sends in many ways on four ranks, and lists each message as "FROM TO BYTES" in ledger.RANK. In
 * phase 2 of 4, rank 2 sleeps for 0.3 s while the others wait. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum {
    RANKS = 4,
    ROOM = 100,
};

static int rank;
static char out[ROOM], in[ROOM];
static FILE *ledger;

static void sent(int world_rank, int bytes)
{
    fprintf(ledger, "%d %d %d\n", rank, world_rank, bytes);
}

/* One call site for all peers and communicators. */
static void trade(MPI_Comm comm, int to, int from, int bytes)
{
    MPI_Sendrecv(out, bytes, MPI_CHAR, to, 0, in, ROOM, MPI_CHAR, from, 0, comm, MPI_STATUS_IGNORE);
}

static void *shift(void *distance)
{
    int by = *(int *)distance;
    trade(MPI_COMM_WORLD, (rank + by) % RANKS, (rank + RANKS - by) % RANKS, 10 + rank);
    sent((rank + by) % RANKS, 10 + rank);
    return NULL;
}

static void on_the_world(void)
{
    int distances[] = {1, 1, 0, 1};
    for (int i = 0; i < 4; i++)
        shift(&distances[i]);
    trade(MPI_COMM_WORLD, MPI_PROC_NULL, MPI_PROC_NULL, 50);
    pthread_t thread;
    pthread_create(&thread, NULL, shift, distances);
    pthread_join(thread, NULL);
}

/* The second communicator is likely to get the handle of the first. */
static void on_other_communicators(void)
{
    for (int turn = 1; turn <= 2; turn++) {
        MPI_Comm turned;
        MPI_Comm_split(MPI_COMM_WORLD, 0, (rank + turn) % RANKS, &turned);
        int partner = (rank + turn) % RANKS ^ 1;
        trade(turned, partner, partner, 20 + turn);
        sent((partner + RANKS - turn) % RANKS, 20 + turn);
        MPI_Comm_free(&turned);
    }
    MPI_Comm half, both;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank < 2 ? 2 : 0, 1, &both);
    trade(both, rank % 2, rank % 2, 30);
    sent(rank ^ 2, 30);
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
}

static void without_blocking(void)
{
    MPI_Request request, persistent;
    MPI_Isend(out, 40, MPI_CHAR, rank ^ 1, 0, MPI_COMM_WORLD, &request);
    MPI_Recv(in, ROOM, MPI_CHAR, rank ^ 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    sent(rank ^ 1, 40);
    MPI_Send_init(out, 7, MPI_CHAR, rank ^ 2, 0, MPI_COMM_WORLD, &persistent);
    for (int i = 0; i < 3; i++) {
        MPI_Start(&persistent);
        MPI_Recv(in, ROOM, MPI_CHAR, rank ^ 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&persistent, MPI_STATUS_IGNORE);
        sent(rank ^ 2, 7);
    }
    MPI_Request_free(&persistent);

    MPI_Win window;
    char *memory;
    MPI_Win_allocate(ROOM + 28, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    MPI_Win_fence(0, window);
    if (rank == 1) {
        MPI_Put(out, 60, MPI_CHAR, 0, 0, 60, MPI_CHAR, window);
        sent(0, 60);
        MPI_Get(in, 5, MPI_CHAR, 3, 0, 5, MPI_CHAR, window);
    }
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

int main(int argc, char **argv)
{
    int provided;
    char name[32];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(name, sizeof(name), "ledger.%d", rank);
    ledger = fopen(name, "w");

    on_the_world();
    MPI_Pcontrol(1);
    on_other_communicators();
    MPI_Pcontrol(1);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 2)
        usleep(300000);
    MPI_Bcast(in, ROOM, MPI_CHAR, 2, MPI_COMM_WORLD);
    MPI_Pcontrol(1);
    without_blocking();
    fclose(ledger);
    return MPI_Finalize();
}
