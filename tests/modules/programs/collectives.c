/* Three ranks call every kind of collective. Arguments that the standard says are ignored hold
 * values that would be fatal to use. */
#include "ledger.h"

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#endif

#define NO_ARRAY ((const int *)8)
#define NO_TYPE MPI_DATATYPE_NULL
#define INT MPI_INT

static int rank, out[256], in[256];
static const int counts[] = {1, 2, 3}, places[] = {0, 10, 20};

static void rooted(void)
{
    int mine = 4 * counts[rank];
    CALL(20, MPI_Bcast(in, 5, INT, 1, WORLD));
    CALL(24, MPI_Reduce(rank == 0 ? MPI_IN_PLACE : out, in, 6, INT, MPI_SUM, 0, WORLD));
    if (rank == 1) {
        CALL(8, MPI_Gather(MPI_IN_PLACE, 77, NO_TYPE, in, 2, INT, 1, WORLD));
        CALL(mine, MPI_Gatherv(MPI_IN_PLACE, 77, NO_TYPE, in, counts, places, INT, 1, WORLD));
        CALL(12, MPI_Scatter(out, 3, INT, MPI_IN_PLACE, 77, NO_TYPE, 1, WORLD));
        CALL(24, MPI_Scatterv(out, counts, places, INT, in, 2, INT, 1, WORLD));
    } else {
        CALL(8, MPI_Gather(out, 2, INT, NULL, 77, NO_TYPE, 1, WORLD));
        CALL(mine,
             MPI_Gatherv(out, counts[rank], INT, NULL, NO_ARRAY, NO_ARRAY, NO_TYPE, 1, WORLD));
        CALL(12, MPI_Scatter(NULL, 77, NO_TYPE, in, 3, INT, 1, WORLD));
        CALL(mine,
             MPI_Scatterv(NULL, NO_ARRAY, NO_ARRAY, NO_TYPE, in, counts[rank], INT, 1, WORLD));
    }
}

static void everyone(void)
{
    int mine = 4 * counts[rank], same[] = {2, 2, 2}, bytes[] = {0, 64, 128};
    int from[] = {counts[rank], counts[rank], counts[rank]};
    MPI_Datatype to[] = {MPI_CHAR, INT, MPI_DOUBLE}, own[] = {to[rank], to[rank], to[rank]};
    CALL(0, MPI_Barrier(WORLD));
    CALL(16, MPI_Allreduce(MPI_IN_PLACE, in, 2, MPI_DOUBLE, MPI_MAX, WORLD));
    CALL(12, MPI_Scan(out, in, 3, INT, MPI_SUM, WORLD));
    CALL(12, MPI_Exscan(MPI_IN_PLACE, in, 3, INT, MPI_SUM, WORLD));
    CALL(24, MPI_Reduce_scatter(out, in, counts, INT, MPI_SUM, WORLD));
    CALL(8, MPI_Reduce_scatter_block(out, in, 2, INT, MPI_SUM, WORLD));
    CALL(16, MPI_Allgather(out, 4, INT, in, 4, INT, WORLD));
    CALL(mine, MPI_Allgatherv(MPI_IN_PLACE, 77, NO_TYPE, in, counts, places, INT, WORLD));
    CALL(20, MPI_Alltoall(out, 5, INT, in, 5, INT, WORLD));
    CALL(24, MPI_Alltoallv(out, counts, places, INT, in, from, places, INT, WORLD));
    CALL(24, MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, NO_TYPE, in, same, places, INT, WORLD));
    CALL(26, MPI_Alltoallw(out, same, bytes, to, in, same, bytes, own, WORLD));

    MPI_Request requests[3];
    CALL(26, MPI_Ialltoallw(out, same, bytes, to, in, same, bytes, own, WORLD, &requests[0]));
    CALL(4, MPI_Iallreduce(out, &in[200], 1, INT, MPI_SUM, WORLD, &requests[1]));
    CALL(0, MPI_Ibarrier(WORLD, &requests[2]));
    CALL(0, MPI_Waitall(3, requests, MPI_STATUSES_IGNORE));
}

static void persistent_and_large(void)
{
    MPI_Request request;
#if MPI_VERSION >= 4
    MPI_Count wide[] = {1, 2, 3};
    MPI_Aint at[] = {0, 10, 20};
    int sent = rank == 0 ? 24 : 4 * counts[rank];
    CALL(sent, MPI_Scatterv_c(out, wide, at, INT, in, wide[rank], INT, 0, WORLD));
#endif
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
    CALL(3 * 8, MPIX_Allreduce_init(out, in, 2, INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request));
#else
    CALL(3 * 8, MPI_Allreduce_init(out, in, 2, INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request));
#endif
    for (int i = 0; i < 3; i++) {
        CALL(0, MPI_Start(&request));
        CALL(0, MPI_Wait(&request, MPI_STATUS_IGNORE));
    }
    CALL(0, MPI_Request_free(&request));
}

/* In a line of three, the ends have MPI_PROC_NULL for a neighbour. In the star, rank 0 feeds both.
 */
static void neighbors(void)
{
    MPI_Comm line, star;
    int size = 3, periodic = 0, two[] = {2, 2}, others[] = {1, 2}, center = 0, ones[] = {1, 1};
    int sources = rank != 0, destinations = rank == 0 ? 2 : 0;
    CALL(0, MPI_Cart_create(WORLD, 1, &size, &periodic, 0, &line));
    CALL(12, MPI_Neighbor_allgather(out, 3, INT, in, 3, INT, line));
    CALL(rank == 1 ? 16 : 8,
         MPI_Neighbor_alltoallv(out, two, places, INT, in, two, places, INT, line));
    CALL(0, MPI_Dist_graph_create_adjacent(WORLD, sources, &center, ones, destinations, others,
                                           ones, MPI_INFO_NULL, 0, &star));
    CALL(rank == 0 ? 16 : 0,
         MPI_Neighbor_alltoallv(out, two, places, INT, in, two, places, INT, star));
}

/* Ranks 0 and 1 face rank 2. */
static void between_groups(void)
{
    MPI_Comm group, inter;
    int root = rank == 0 ? MPI_ROOT : rank == 1 ? MPI_PROC_NULL : 0;
    int to[] = {rank == 2 ? 1 : 3, 2}, from[] = {rank == 2 ? 3 : rank + 1, 3};
    CALL(0, MPI_Comm_split(WORLD, rank / 2, 0, &group));
    CALL(0, MPI_Intercomm_create(group, 0, WORLD, rank == 2 ? 0 : 2, 0, &inter));
    CALL(rank == 1 ? 0 : 28, MPI_Bcast(in, 7, INT, root, inter));
    CALL(rank == 1 ? 0 : 8, MPI_Gather(out, rank == 2 ? 2 : 0, INT, in, 2, INT, root, inter));
    CALL(12, MPI_Alltoallv(out, to, places, INT, in, from, places, INT, inter));
}

int main(int argc, char **argv)
{
    CALL(0, MPI_Init(&argc, &argv));
    CALL(0, MPI_Comm_rank(WORLD, &rank));
    rooted();
    everyone();
    persistent_and_large();
    neighbors();
    between_groups();
    CALL(0, MPI_Finalize());
    return 0;
}
