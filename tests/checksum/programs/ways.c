/* Usage: ways. Rank 0 sends to rank 1 in every way, each with a small, a large and a strided
 * buffer. Rank 1 prints how many ways and messages there were, and how many of those came out
 * wrong. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows few of these ways */

enum {
    ROOM = 40000,
    TAG = 7,
};

#define WORLD MPI_COMM_WORLD
#define TO data, count, type, 1, TAG, WORLD
#define FROM data, count, type, 0, TAG, WORLD
#define NO_STATUS MPI_STATUS_IGNORE

static int data[ROOM], rank, count, messages, wrong;
static MPI_Datatype type;
static MPI_Request request;
static MPI_Message message;
static MPI_Status status;

static void fill(void)
{
    for (int i = 0; i < ROOM; i++)
        data[i] = rank == 0 ? i * 7 + messages : -1;
}

static void judge(void)
{
    int stride = type == MPI_INT ? 1 : 2, items = type == MPI_INT ? count : count * 10, bad = 0;
    for (int i = 0; i < items; i++) {
        int at = stride == 1 ? i : i / 10 * 19 + i % 10 * 2;
        bad |= data[at] != at * 7 + messages;
    }
    wrong += rank == 1 && bad;
    messages++;
}

static void complete(void)
{
    MPI_Wait(&request, &status);
}

static void run_rounds(int rounds)
{
    for (int round = 0; round < rounds; round++) {
        if (round > 0) {
            judge();
            fill();
        }
        MPI_Startall(1, &request);
        complete();
    }
    MPI_Request_free(&request);
}

static void run_persistent(void)
{
    run_rounds(2);
}

/* Open MPI 4 sends a large buffered message's old data if it is restarted after its delivery. */
static void run_buffered(void)
{
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
    run_rounds(count > ROOM / 2 ? 1 : 2);
#else
    run_rounds(2);
#endif
}

/* A way is the sender's statement and the receiver's, each on a line of its own. */
#define WAY(name, sender, receiver)                                                                \
    static void name(void)                                                                         \
    {                                                                                              \
        int done = 0, index = 0;                                                                   \
        (void)done, (void)index;                                                                   \
        if (rank == 0) {                                                                           \
            sender;                                                                                \
        } else {                                                                                   \
            receiver;                                                                              \
        }                                                                                          \
    }

#define POSTED (MPI_Irecv(FROM, &request), MPI_Barrier(WORLD))
#define POLLED(call)                                                                               \
    for (MPI_Irecv(FROM, &request); !done;)                                                        \
    call

static void plain(void)
{
    if (rank == 0)
        MPI_Send(TO); /* the plain send */
    else
        MPI_Recv(FROM, &status); /* the plain receive */
}

WAY(buffered, MPI_Bsend(TO),
    MPI_Recv(data, count, type, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status))
WAY(synchronous, MPI_Ssend(TO), MPI_Recv(data, count + 3, type, 0, TAG, WORLD, NO_STATUS))
WAY(ready, (MPI_Barrier(WORLD), MPI_Rsend(TO)), (POSTED, complete()))
WAY(immediate, (MPI_Isend(TO, &request), complete()), POLLED(MPI_Test(&request, &done, &status)))
WAY(immediate_buffered, (MPI_Ibsend(TO, &request), complete()),
    POLLED(MPI_Testall(1, &request, &done, &status)))
WAY(immediate_synchronous, (MPI_Issend(TO, &request), complete()),
    POLLED(MPI_Testany(1, &request, &index, &done, NO_STATUS)))
WAY(immediate_ready, (MPI_Barrier(WORLD), MPI_Irsend(TO, &request), complete()),
    (POSTED, MPI_Waitall(1, &request, &status)))
WAY(freed, (MPI_Isend(TO, &request), MPI_Request_free(&request), MPI_Barrier(WORLD)),
    (MPI_Irecv(FROM, &request), MPI_Waitany(1, &request, &index, &status), MPI_Barrier(WORLD)))
WAY(some, MPI_Send(TO), POLLED(MPI_Waitsome(1, &request, &done, &index, &status)))
WAY(peeked, MPI_Send(TO), POLLED(MPI_Request_get_status(request, &done, &status)); complete())
WAY(persistent, (MPI_Send_init(TO, &request), run_persistent()),
    (MPI_Recv_init(FROM, &request), run_persistent()))
WAY(persistent_buffered, (MPI_Bsend_init(TO, &request), run_buffered()),
    (MPI_Recv_init(FROM, &request), run_buffered()))
WAY(persistent_synchronous, (MPI_Ssend_init(TO, &request), run_persistent()),
    (MPI_Recv_init(FROM, &request), run_persistent()))
WAY(persistent_ready,
    (MPI_Rsend_init(TO, &request), MPI_Barrier(WORLD), MPI_Start(&request), complete(),
     MPI_Request_free(&request)),
    POSTED;
    while (!done) MPI_Testsome(1, &request, &done, &index, &status))
WAY(matched, MPI_Send(TO),
    (MPI_Mprobe(0, TAG, WORLD, &message, &status), MPI_Mrecv(data, count, type, &message, &status)))
WAY(matched_immediate, MPI_Send(TO),
    while (!done) MPI_Improbe(0, TAG, WORLD, &done, &message, NO_STATUS);
    (MPI_Imrecv(data, count, type, &message, &request), complete()))
WAY(exchanged,
    MPI_Sendrecv(data, count, type, 1, TAG, NULL, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD, &status),
    MPI_Sendrecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, FROM, &status))
WAY(replaced, MPI_Sendrecv_replace(data, count, type, 1, TAG, MPI_PROC_NULL, 0, WORLD, &status),
    MPI_Sendrecv_replace(data, count, type, MPI_PROC_NULL, 0, 0, TAG, WORLD, &status))

#if MPI_VERSION >= 4
WAY(large_count, MPI_Send_c(TO), MPI_Recv_c(FROM, &status))

/* MPICH 4.0 cannot do this with MPI_PROC_NULL or a derived type, and returns no status. */
static void exchange_immediately(int replacing)
{
    int nothing = 0, items = type == MPI_INT ? count : ROOM;
    MPI_Datatype usual = type;
    type = MPI_INT;
    if (replacing)
        MPI_Isendrecv_replace(data, items, type, 1 - rank, TAG, 1 - rank, TAG, WORLD, &request);
    else if (rank == 0)
        MPI_Isendrecv(data, items, type, 1, TAG, &nothing, 0, type, 1, TAG, WORLD, &request);
    else
        MPI_Isendrecv(&nothing, 0, type, 0, TAG, data, items, type, 0, TAG, WORLD, &request);
    MPI_Wait(&request, NO_STATUS);
    type = usual;
    if (rank == 1 && type != MPI_INT && data[ROOM - 1] != (ROOM - 1) * 7 + messages)
        data[0] = -1;
}

static void exchanged_immediate(void)
{
    exchange_immediately(0);
}

static void replaced_immediate(void)
{
    exchange_immediately(1);
}

static void partitioned(void)
{
    if (rank == 0)
        MPI_Psend_init(data, 4, count / 4, type, 1, TAG, WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(data, 2, count / 2, type, 0, TAG, WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    if (rank == 0) {
        MPI_Pready(3, request);
        MPI_Pready_range(0, 1, request);
        MPI_Pready_list(1, (int[]){2}, request);
    }
    complete();
    MPI_Request_free(&request);
}
#endif

static void (*const ways[])(void) = {
    plain,
    buffered,
    synchronous,
    ready,
    immediate,
    immediate_buffered,
    immediate_synchronous,
    immediate_ready,
    freed,
    some,
    peeked,
    persistent,
    persistent_buffered,
    persistent_synchronous,
    persistent_ready,
    matched,
    matched_immediate,
    exchanged,
    replaced,
#if MPI_VERSION >= 4
    large_count,
    exchanged_immediate,
    replaced_immediate,
    partitioned,
#endif
};

int main(int argc, char **argv)
{
    static char attached[4 * (sizeof(data) + MPI_BSEND_OVERHEAD)];
    MPI_Datatype strided;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Buffer_attach(attached, sizeof(attached));
    MPI_Type_vector(10, 1, 2, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    size_t total = sizeof(ways) / sizeof(ways[0]);
    for (size_t way = 0; way < total; way++) {
        for (int shape = 0; shape < 3; shape++) {
            type = shape < 2 ? MPI_INT : strided;
            count = shape == 1 ? ROOM - 4 : 4;
            fill();
            ways[way]();
            judge();
            MPI_Barrier(WORLD);
        }
    }
    if (rank == 1)
        printf("%zu %d %d\n", total, messages, wrong);
    MPI_Type_free(&strided);
    MPI_Finalize();
    return 0;
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
