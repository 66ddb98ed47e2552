/* Usage: cases NAME... Small exchanges between two ranks, right and wrong. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know partitioned requests */

enum {
    LARGE = 1 << 18
};

#define WORLD MPI_COMM_WORLD

static int rank, large[2][LARGE];

/* In a communicator with the ranks reversed, and with a tag that changes. */
static void repeats(void)
{
    MPI_Comm reversed;
    MPI_Status status;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    for (int tag = 40; tag < 140; tag++) {
        double value = tag;
        if (rank == 0)
            MPI_Send(&value, 1, MPI_DOUBLE, 0, tag, reversed); /* the repeated send */
        else
            MPI_Recv(&value, 1, MPI_DOUBLE, 1, tag, reversed, &status); /* the repeated receive */
    }
    MPI_Comm_free(&reversed);
}

/* The sender gets no chance to save anything. */
static void crash(void)
{
    MPI_Barrier(WORLD);
    if (rank == 0)
        raise(SIGKILL);
    MPI_Barrier(WORLD);
}

static void changed_in_flight(void)
{
    MPI_Request request;
    if (rank == 0) {
        MPI_Isend(large[0], LARGE, MPI_INT, 1, 1, WORLD, &request); /* the hasty send */
        large[0][LARGE - 1]++;
        MPI_Barrier(WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Barrier(WORLD);
        MPI_Recv(large[0], LARGE, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
    }
}

static void overlapping_receives(void)
{
    MPI_Request requests[2];
    for (int i = 0; i < 2; i++) {
        large[i][0] = i + 1;
        if (rank == 0)
            MPI_Send(large[i], LARGE, MPI_INT, 1, 2, WORLD);
        else
            MPI_Irecv(large[0], LARGE, MPI_INT, 0, 2, WORLD, &requests[i]); /* the shared buffer */
    }
    if (rank == 1)
        MPI_Waitall(2, requests, (MPI_Status[2]){0});
}

static void pass(void *out, int items, MPI_Datatype sent, void *in, int room, MPI_Datatype received)
{
    MPI_Status status;
    if (rank == 0)
        MPI_Send(out, items, sent, 1, 3, WORLD);
    else
        MPI_Recv(in, room, received, 0, 3, WORLD, &status);
}

static void pass_padded(void)
{
    long double numbers[8];
    char packed[sizeof(numbers)];
    int size = 0;
    MPI_Datatype every_other;
    memset(numbers, 0x55 + rank, sizeof(numbers));
    for (int i = 0; i < 8; i++)
        numbers[i] = i / 3.0L;
    MPI_Type_vector(4, 1, 2, MPI_LONG_DOUBLE, &every_other);
    MPI_Type_commit(&every_other);
    pass(numbers, 1, every_other, numbers, 4, MPI_LONG_DOUBLE);
    pass(numbers, 4, MPI_LONG_DOUBLE, numbers, 1, every_other);
    pass(numbers, 8, MPI_LONG_DOUBLE, packed, sizeof(packed), MPI_PACKED);
    MPI_Pack(numbers, 4, MPI_LONG_DOUBLE, packed, sizeof(packed), &size, WORLD);
    pass(packed, size, MPI_PACKED, numbers, 1, every_other);
    MPI_Type_free(&every_other);
}

/* The gaps of a pending buffer may change, and its type and communicator may be freed. */
static void pass_with_busy_gaps(void)
{
    MPI_Datatype column;
    MPI_Comm copy;
    MPI_Request request;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Type_vector(LARGE / 2, 1, 2, MPI_INT, &column);
    MPI_Type_commit(&column);
    if (rank == 0)
        MPI_Isend(large[0], 1, column, 1, 4, copy, &request);
    else
        MPI_Irecv(large[0], 1, column, 0, 4, copy, &request);
    MPI_Type_free(&column);
    MPI_Comm_free(&copy);
    for (int i = 1; i < LARGE; i += 2)
        large[0][i] = i + rank;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void pass_to_self(void)
{
    MPI_Request request;
    MPI_Irecv(large[1], LARGE, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    MPI_Send(large[0], LARGE, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void work_on_early_partition(void)
{
#if MPI_VERSION >= 4
    MPI_Request request;
    if (rank == 0)
        MPI_Psend_init(large[0], 2, 100, MPI_INT, 1, 5, WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(large[0], 2, 100, MPI_INT, 0, 5, WORLD, MPI_INFO_NULL, &request);
    for (int round = 0; round < 2; round++) {
        MPI_Start(&request);
        for (int part = 0; part < 2 && rank == 0; part++) {
            large[0][part * 100L] += round + 1;
            MPI_Pready(part, request);
        }
        for (int arrived = rank == 0; !arrived;)
            MPI_Parrived(request, 0, &arrived);
        large[0][1] += rank;
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
#endif
}

/* Only the receive can show that the last probe, with its wildcard, was wrong. */
static void probes(void)
{
    MPI_Status status;
    MPI_Message message;
    if (rank == 0) {
        MPI_Send(large[0], 1, MPI_INT, 1, 8, WORLD);
        return;
    }
    MPI_Probe(MPI_PROC_NULL, 8, WORLD, &status);
    MPI_Probe(0, 8, WORLD, &status);
    for (int found = 0; !found;)
        MPI_Iprobe(MPI_ANY_SOURCE, 8, WORLD, &found, &status);
    MPI_Mprobe(0, MPI_ANY_TAG, WORLD, &message, &status);
    MPI_Mrecv(large[0], 1, MPI_INT, &message, &status);
}

static void look_alikes(void)
{
    struct {
        double value;
        int index;
    } pairs[3];
    memset(pairs, 1 + rank, sizeof(pairs));
    pass(pairs, 2, MPI_DOUBLE_INT, pairs, 3, MPI_DOUBLE_INT);
    pass(large[0], 3, MPI_INT, large[1], LARGE, MPI_INT);
    pass_padded();
    pass_to_self();
    pass_with_busy_gaps();
    work_on_early_partition();
    large[0][5] = rank;
    MPI_Sendrecv_replace(large[0], LARGE, MPI_INT, 1 - rank, 6, 1 - rank, 6, WORLD,
                         MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"repeats", repeats},
                 {"crash", crash},
                 {"probes", probes},
                 {"changed", changed_in_flight},
                 {"overlap", overlapping_receives},
                 {"look-alikes", look_alikes}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    for (int i = 1; i < argc; i++)
        for (size_t k = 0; k < sizeof(cases) / sizeof(cases[0]); k++)
            if (strcmp(argv[i], cases[k].name) == 0)
                cases[k].run();
    MPI_Finalize();
    return 0;
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
