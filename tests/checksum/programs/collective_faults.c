/* Calls in which released libraries go wrong, chosen by the argument. Each rank checks its own
 * result, and writes the call's name to ./wrong.RANK if it is wrong.
 *   strided   a strided datatype on one side (Open MPI 4.1.4's Bruck MPI_Alltoall, from 16 ranks)
 *   mixed     ints on one side, triples on the other (Open MPI 4.1.4's segmented algorithms)
 *   unsigned  MPI_MIN over MPI_UNSIGNED_LONG (MPICH 4.0.2 and Open MPI 4.1.4)
 *   overflow  sums that overflow, which Open MPI's AVX code saturates; the standard allows that
 *   alone     a displacement in an MPI_Allgatherv of one rank (MPICH 4.0.2)
 *   twice     a neighbour that is on both sides in a grid, or on two edges of a graph */
#include <limits.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_RANKS = 16,
    INTS = 600
};

static int rank, size;
static int out[MOST_RANKS * INTS], in[MOST_RANKS * INTS];

static void verdict(const char *call, bool wrong)
{
    char name[32];
    snprintf(name, sizeof(name), "wrong.%d", rank);
    FILE *file = fopen(name, "a");
    if (wrong)
        fprintf(file, "%s\n", call);
    fclose(file);
    memset(in, 0, sizeof(in));
}

static int value(int from, int to, int index)
{
    return 100000 * (from + 1) + 1000 * to + index;
}

/* Whether `in` lacks the `count` values from each rank for `to`. */
static bool lacks_values(int to, int count)
{
    bool wrong = false;
    for (int i = 0; i < size * count; i++)
        wrong |= in[i] != value(i / count, to, i % count);
    return wrong;
}

static void strided(void)
{
    MPI_Datatype type;
    MPI_Request request;
    MPI_Type_vector(2, 1, 2, MPI_INT, &type);
    MPI_Type_commit(&type);
    for (int i = 0; i < 2 * size; i++)
        out[i / 2 * 3 + i % 2 * 2] = value(rank, i / 2, i % 2);
    MPI_Alltoall(out, 1, type, in, 2, MPI_INT, MPI_COMM_WORLD); /* strided fault */
    verdict("MPI_Alltoall", lacks_values(rank, 2));
    MPI_Ialltoall(out, 1, type, in, 2, MPI_INT, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    verdict("MPI_Ialltoall", lacks_values(rank, 2));
    MPI_Allgather(out, 1, type, in, 2, MPI_INT, MPI_COMM_WORLD);
    verdict("MPI_Allgather", lacks_values(0, 2));
    MPI_Type_free(&type);
}

static void mixed(void)
{
    MPI_Datatype triple;
    MPI_Type_contiguous(3, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    for (int i = 0; i < INTS; i++)
        out[i] = value(rank, 0, i);
    MPI_Gather(out, INTS / 3, triple, in, INTS, MPI_INT, 0, MPI_COMM_WORLD);
    verdict("MPI_Gather", rank == 0 && lacks_values(0, INTS));

    int *data = rank == 0 ? out : in, count = rank == 0 ? INTS : INTS / 3;
    bool wrong = false;
    MPI_Bcast(data, count, rank == 0 ? MPI_INT : triple, 0, MPI_COMM_WORLD); /* mixed fault */
    for (int i = 0; i < INTS; i++)
        wrong |= data[i] != value(0, 0, i);
    verdict("MPI_Bcast", wrong);
    MPI_Type_free(&triple);
}

static void unsigned_minimum(void)
{
    unsigned long offer = rank == size - 1 ? 7 : ULONG_MAX, least = 0;
    MPI_Allreduce(&offer, &least, 1, MPI_UNSIGNED_LONG, MPI_MIN, MPI_COMM_WORLD); /* sign fault */
    verdict("MPI_Allreduce", least != 7);
}

static void overflow(void)
{
    const MPI_Datatype types[] = {MPI_UINT8_T, MPI_INT8_T, MPI_UINT16_T, MPI_INT16_T, MPI_INT};
    for (size_t i = 0; i < sizeof(types) / sizeof(MPI_Datatype); i++) {
        memset(out, i % 2 ? 100 : 200, sizeof(out));
        MPI_Allreduce(out, in, 1024, types[i], MPI_SUM, MPI_COMM_WORLD);
        MPI_Scan(out, in, 1024, types[i], MPI_PROD, MPI_COMM_WORLD);
        MPI_Reduce_local(out, in, 1024, types[i], MPI_SUM);
    }
    verdict("", false);
}

static void alone(void)
{
    out[0] = value(rank, 0, 0);
    MPI_Allgatherv(out, 1, MPI_INT, in, &(int){1}, &(int){5}, MPI_INT, MPI_COMM_SELF);
    verdict("MPI_Allgatherv", in[5] != out[0]);
}

/* For two ranks. The first block must come from the other's `first`. */
static void exchange_twice(MPI_Comm comm, int first)
{
    MPI_Request request;
    const int ones[] = {1, 1}, places[] = {0, 1}, peer = 1 - rank;
    const int right[] = {value(peer, 0, first), value(peer, 0, 1 - first)};
    out[0] = value(rank, 0, 0);
    out[1] = value(rank, 0, 1);
    MPI_Neighbor_alltoall(out, 1, MPI_INT, in, 1, MPI_INT, comm);
    verdict("MPI_Neighbor_alltoall", memcmp(in, right, sizeof(right)) != 0);
    MPI_Ineighbor_alltoallv(out, ones, places, MPI_INT, in, ones, places, MPI_INT, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    verdict("MPI_Ineighbor_alltoallv", memcmp(in, right, sizeof(right)) != 0);
    MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, comm);
    verdict("MPI_Neighbor_allgather", in[0] != value(peer, 0, 0) || in[1] != in[0]);
    MPI_Comm_free(&comm);
}

static void twice(void)
{
    MPI_Comm comm;
    const int peers[] = {1 - rank, 1 - rank}, weights[] = {1, 1};
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &(int){1}, 0, &comm);
    exchange_twice(comm, 1);
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2, peers, weights, 2, peers, weights,
                                   MPI_INFO_NULL, 0, &comm);
    exchange_twice(comm, 0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"strided", strided},   {"mixed", mixed}, {"unsigned", unsigned_minimum},
                 {"overflow", overflow}, {"alone", alone}, {"twice", twice}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    MPI_Finalize();
    return 0;
}
