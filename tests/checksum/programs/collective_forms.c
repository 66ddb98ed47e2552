/* A correct program that calls every collective in every form, on every kind of communicator.
 * It sends with a strided datatype and receives plain ints. -DLARGE takes the large-count calls.
 * A call whose result differs from that of its blocking form is noted in ./wrong.RANK. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#ifdef LARGE
typedef MPI_Count count_t;
typedef MPI_Aint place_t;
#define SIZED(name) name##_c
#else
typedef int count_t;
typedef int place_t;
#define SIZED(name) name
#endif

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define PERSISTENT(name) SIZED(MPI_##name##_init)
#else
#define PERSISTENT(name) MPIX_##name##_init
#endif

#define TEXT(name) #name
#define NAME(name) TEXT(name)

#define RUN(name, nonblocking, ...)                                                                \
    do {                                                                                           \
        MPI_Request request;                                                                       \
        for (int fill = 0; fill < FILLS; fill++) {                                                 \
            refill(fill);                                                                          \
            SIZED(MPI_##name)(__VA_ARGS__);                                                        \
            results[fill] = now;                                                                   \
        }                                                                                          \
        refill(0);                                                                                 \
        SIZED(MPI_##nonblocking)(__VA_ARGS__, &request);                                           \
        finish(&request, 0, NAME(SIZED(MPI_##nonblocking)));                                       \
        refill(FILLS);                                                                             \
        PERSISTENT(name)(__VA_ARGS__, MPI_INFO_NULL, &request);                                    \
        restart(&request, NAME(PERSISTENT(name)));                                                 \
    } while (0)

enum {
    MOST = 32,
    PAIR = 2,
    ROOM = 8,
    INTS = MOST * ROOM * 2,
    FILLS = 2
};

/* The arguments of the v and w calls, for one side. */
typedef struct side {
    count_t counts[MOST];
    place_t places[MOST], bytes[MOST];
    MPI_Aint addresses[MOST];
    MPI_Datatype types[MOST];
} side_t;

static struct {
    int out[INTS], in[INTS];
} now, results[FILLS];

static int world_rank, world_size, calls, *const out = now.out, *const in = now.in;
static int defined = INTS; /* how much of `in` the standard says something about */
static MPI_Datatype pair;  /* two ints with a gap between them */
static FILE *verdicts;

static void refill(int fill)
{
    for (int i = 0; i < INTS; i++) {
        out[i] = (fill * 7919 + i + 1) * MOST + world_rank;
        in[i] = -out[i];
    }
}

static void finish(MPI_Request *request, int fill, const char *call)
{
    if (calls++ % 2 == 0)
        MPI_Wait(request, MPI_STATUS_IGNORE);
    else
        for (int done = 0; !done;)
            MPI_Test(request, &done, MPI_STATUS_IGNORE);
    if (memcmp(&now, &results[fill], (size_t)(INTS + defined) * sizeof(int)) != 0)
        fprintf(verdicts, "%s\n", call);
}

/* MPICH 4.0 aborts in the second start of a scatter that has a tree. */
static void restart(MPI_Request *request, const char *call)
{
    int starts = world_size > 2 && strstr(call, "catter_") != NULL ? 1 : FILLS;
    for (int fill = 0; fill < starts; fill++) {
        refill(fill);
        MPI_Start(request);
        finish(request, fill, call);
    }
    MPI_Request_free(request);
}

/* Block i has (i + shift) % modulus + least pairs. The blocks lie in reverse order. */
static side_t side_of(bool strided, int shift, int modulus, int least)
{
    side_t side;
    for (int i = 0; i < MOST; i++) {
        side.counts[i] = (count_t)((i + shift) % modulus + least) * (strided ? 1 : PAIR);
        side.places[i] = (place_t)(MOST - 1 - i) * (strided ? 2 : ROOM);
        side.addresses[i] = side.bytes[i] = (place_t)(MOST - 1 - i) * ROOM * (int)sizeof(int);
        side.types[i] = strided ? pair : MPI_INT;
    }
    return side;
}

/* There, Open MPI 4 mixes up the two sides' counts in a v call unless their datatypes are equal. */
static bool is_inter(MPI_Comm comm)
{
    int inter;
    MPI_Comm_test_inter(comm, &inter);
    return inter;
}

static void rooted(MPI_Comm comm, int root, int rank, bool in_place)
{
    side_t send = side_of(true, 1, 3, 0), receive = side_of(is_inter(comm), 1, 3, 0);
    void *from = in_place ? MPI_IN_PLACE : out, *to = in_place ? MPI_IN_PLACE : in;
    RUN(Bcast, Ibcast, out, rank % 2 ? 3 : 3 * PAIR, rank % 2 ? pair : MPI_INT, root, comm);
    RUN(Gather, Igather, from, 1, pair, in, PAIR, MPI_INT, root, comm);
    RUN(Gatherv, Igatherv, from, send.counts[rank], pair, in, receive.counts, receive.places,
        receive.types[0], root, comm);
    RUN(Scatter, Iscatter, out, 1, pair, to, PAIR, MPI_INT, root, comm);
    RUN(Scatterv, Iscatterv, out, send.counts, send.places, pair, to, receive.counts[rank],
        receive.types[0], root, comm);
    RUN(Reduce, Ireduce, from, in, 3, MPI_INT, MPI_SUM, root, comm);
}

static void unrooted(MPI_Comm comm, int rank, void *from)
{
    side_t send = side_of(true, 1, 3, 0), receive = side_of(is_inter(comm), 1, 3, 0);
    receive.places[0] *= comm != MPI_COMM_SELF; /* see "alone" in collective_faults.c */
    RUN(Allgather, Iallgather, from, 1, pair, in, PAIR, MPI_INT, comm);
    RUN(Allgatherv, Iallgatherv, from, send.counts[rank], pair, in, receive.counts, receive.places,
        receive.types[0], comm);
    RUN(Alltoall, Ialltoall, from, 1, pair, in, PAIR, MPI_INT, comm);
    send = side_of(true, rank, 3, 0), receive = side_of(false, rank, 3, 0);
    RUN(Alltoallv, Ialltoallv, from, send.counts, send.places, pair, in, receive.counts,
        receive.places, MPI_INT, comm);
    RUN(Alltoallw, Ialltoallw, from, send.counts, send.bytes, send.types, in, receive.counts,
        receive.bytes, receive.types, comm);
    RUN(Allreduce, Iallreduce, from, in, 5, MPI_INT, MPI_MAX, comm);
}

/* The two groups of an intercommunicator scatter vectors of one length, in their own portions. */
static void scattered_reductions(MPI_Comm comm, void *from, int rank, int size, int remote_size)
{
    count_t counts[MOST] = {0};
    for (int i = 0; i < size * remote_size; i++)
        counts[i * i % size]++;
    defined = (int)counts[rank];
    RUN(Reduce_scatter, Ireduce_scatter, from, in, counts, MPI_INT, MPI_SUM, comm);
    defined = remote_size;
    RUN(Reduce_scatter_block, Ireduce_scatter_block, from, in, remote_size, MPI_INT, MPI_BXOR,
        comm);
    defined = INTS;
}

static void within_group(MPI_Comm comm, bool in_place)
{
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    void *from = in_place ? MPI_IN_PLACE : out;
    int root = in_place ? 0 : size - 1;
    rooted(comm, root, rank, in_place && rank == root);
    unrooted(comm, rank, from);
    scattered_reductions(comm, from, rank, size, 3);
    RUN(Scan, Iscan, from, in, 4, MPI_INT, MPI_SUM, comm);
    defined = rank > 0 ? INTS : 0;
    RUN(Exscan, Iexscan, from, in, 4, MPI_INT, MPI_SUM, comm);
    defined = INTS;
}

static void between_groups(void)
{
    MPI_Comm half, inter;
    int boundary = (world_size + 3) / 4, upper = world_rank >= boundary, rank, size;
    MPI_Comm_split(MPI_COMM_WORLD, upper, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, upper ? 0 : boundary, 1, &inter);
    MPI_Comm_rank(inter, &rank);
    MPI_Comm_size(inter, &size);
    for (int side = 0, root = boundary - 1; side < 2; side++)
        rooted(inter, side != upper ? root : rank == root ? MPI_ROOT : MPI_PROC_NULL, rank, false);
    unrooted(inter, rank, out);
    scattered_reductions(inter, out, rank, size, world_size - size);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
}

static void among_neighbors(MPI_Comm comm)
{
    side_t send = side_of(true, 0, 1, 2), receive = side_of(false, 0, 1, 2);
    RUN(Neighbor_allgather, Ineighbor_allgather, out, 1, pair, in, PAIR, MPI_INT, comm);
    RUN(Neighbor_allgatherv, Ineighbor_allgatherv, out, 2, pair, in, receive.counts, receive.places,
        MPI_INT, comm);
    RUN(Neighbor_alltoall, Ineighbor_alltoall, out, 1, pair, in, PAIR, MPI_INT, comm);
    RUN(Neighbor_alltoallv, Ineighbor_alltoallv, out, send.counts, send.places, pair, in,
        receive.counts, receive.places, MPI_INT, comm);
    RUN(Neighbor_alltoallw, Ineighbor_alltoallw, out, send.counts, send.addresses, send.types, in,
        receive.counts, receive.addresses, receive.types, comm);
    MPI_Comm_free(&comm);
}

static void topologies(int size)
{
    MPI_Comm comm;
    int next = (world_rank + 1) % size, previous = (world_rank + size - 1) % size;
    MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){size, 1}, (int[]){0, 0}, 0, &comm);
    among_neighbors(comm);
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2, (int[]){previous, world_rank}, (int[]){1, 1},
                                   2, (int[]){world_rank, next}, (int[]){1, 1}, MPI_INFO_NULL, 0,
                                   &comm);
    among_neighbors(comm);

    int ends[MOST], edges[2 * MOST]; /* a star around rank 0 */
    for (int i = 0; i < size; i++) {
        ends[i] = size - 1 + i;
        edges[i] = i + 1 < size ? i + 1 : 0;
        edges[size + i] = 0;
    }
    MPI_Graph_create(MPI_COMM_WORLD, size, ends, edges, 0, &comm);
    among_neighbors(comm);
}

int main(int argc, char **argv)
{
    MPI_Comm reversed;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    char name[32];
    snprintf(name, sizeof(name), "wrong.%d", world_rank);
    verdicts = fopen(name, "w");
    MPI_Type_vector(PAIR, 1, 2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -world_rank, &reversed);

    within_group(MPI_COMM_WORLD, false);
    within_group(reversed, true);
    within_group(MPI_COMM_SELF, false);
    between_groups();
    topologies(world_size);

    MPI_Comm_free(&reversed);
    MPI_Type_free(&pair);
    MPI_Finalize();
    fclose(verdicts);
    return 0;
}
