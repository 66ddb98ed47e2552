/* Collectives whose ranks disagree, or only seem to; on four ranks, above swallow.c. */
#include "cases.h"

#define ODD(usual, unusual) (rank == 2 ? (unusual) : (usual))

static const int ones[] = {1, 1, 1, 1}, uneven[] = {1, 2, 1, 0}, places[] = {0, 8, 16, 24};
static const MPI_Datatype integers[] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};

static void legal(void)
{
    MPI_Bcast(in, ODD(2, 1), ODD(MPI_INT, MPI_2INT), 1, WORLD);
    MPI_Bcast(in, ODD(2, 8), ODD(MPI_INT, MPI_PACKED), 1, WORLD);
    MPI_Bcast(in, 0, ODD(MPI_INT, MPI_DOUBLE), 1, WORLD);
    MPI_Gather(ODD(out, MPI_IN_PLACE), ODD(1, 7), MPI_INT, in, ODD(9, 1), MPI_INT, 2, WORLD);
    MPI_Gatherv(out, uneven[rank], MPI_INT, in, ODD(NULL, uneven), places, MPI_INT, 2, WORLD);
    MPI_Scatterv(out, uneven, places, MPI_INT, in, 4 * uneven[rank], MPI_PACKED, 1, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, rank, MPI_CHAR, in, uneven, places, MPI_INT, WORLD);
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, MPI_CHAR, in, ones, places, MPI_INT, WORLD);
}

/* clang-format off */
static void arguments(void)
{
    const MPI_Datatype mixed[] = {MPI_INT, MPI_FLOAT, MPI_INT, MPI_INT};
    MPI_Request request;
    MPI_Bcast(in, 1, MPI_INT, ODD(0, 1), WORLD); /* expect: collective-mismatch error root 2 */
    MPI_Bcast(in, rank == 0 ? 1 : 2, MPI_INT, 0, WORLD); /* expect: collective-mismatch error count 0 */
    MPI_Bcast(in, ODD(1, 4), ODD(MPI_INT, MPI_BYTE), 0, WORLD); /* expect: collective-mismatch warning signature 2 */
    MPI_Reduce(out, in, 1, MPI_INT, ODD(MPI_SUM, MPI_MAX), 0, WORLD); /* expect: collective-mismatch error operator 2 */
    MPI_Scan(out, in, 1, rank < 2 ? MPI_INT : MPI_FLOAT, MPI_SUM, WORLD); /* expect: collective-mismatch error signature 0-3 */
    MPI_Allreduce(ODD(out, MPI_IN_PLACE), in, 1, MPI_INT, MPI_SUM, WORLD); /* expect: collective-mismatch warning in-place 2 */
    MPI_Gather(out, 1, MPI_INT, in, 4, MPI_INT, 3, WORLD); /* expect: collective-mismatch error count 3 */
    MPI_Allgather(out, 1, ODD(MPI_INT, MPI_FLOAT), in, 1, MPI_INT, WORLD); /* expect: collective-mismatch error signature 2 */
    MPI_Alltoall(out, ODD(1, 2), MPI_INT, in, ODD(1, 2), MPI_INT, WORLD); /* expect: collective-mismatch error count 2 */
    MPI_Allgatherv(out, 1, MPI_INT, in, ODD(ones, uneven), places, MPI_INT, WORLD); /* expect: collective-mismatch error arguments 2 */
    MPI_Reduce_scatter(out, in, ODD(ones, uneven), MPI_INT, MPI_SUM, WORLD); /* expect: collective-mismatch error arguments 2 */
    MPI_Gatherv(out, ODD(1, 0), MPI_INT, in, ones, places, MPI_INT, 1, WORLD); /* expect: collective-mismatch error count 1-2 */
    MPI_Scatterv(out, ones, places, MPI_INT, in, 1, ODD(MPI_INT, MPI_FLOAT), 3, WORLD); /* expect: collective-mismatch error signature 2-3 */
    MPI_Alltoallw(out, ones, places, ODD(integers, mixed), in, ones, places, integers, WORLD); /* expect: collective-mismatch error signature 1-2 */
    MPI_Iallreduce(out, in, 1, MPI_INT, ODD(MPI_SUM, MPI_PROD), WORLD, &request); /* expect: collective-mismatch error operator 2 */
    MPI_Wait(&request, IGNORE);
#if MPI_VERSION >= 4
    MPI_Allreduce_init(out, in, 1, MPI_INT, ODD(MPI_SUM, MPI_PROD), WORLD, MPI_INFO_NULL, &request); /* expect on mpich: collective-mismatch error operator 2 */
    MPI_Request_free(&request);
#endif
}

static void neighbors(void)
{
    MPI_Comm line;
    MPI_Cart_create(WORLD, 1, &size, (int[]){ODD(0, 1)}, 0, &line); /* expect: collective-mismatch error arguments 2 */
    MPI_Neighbor_alltoallv(out, uneven, places, MPI_INT, in, (int[]){2, 1}, places, MPI_INT, line);
    MPI_Neighbor_alltoallv(out, ODD(ones, uneven), places, MPI_INT, in, ones, places, MPI_INT, line); /* expect: collective-mismatch error count 2-3 */
    MPI_Comm_free(&line);
}

static void groups(void)
{
    MPI_Comm half, both;
    MPI_Comm_split(WORLD, rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 0, &both);
    int root = rank == 3 ? MPI_ROOT : rank == 1 ? MPI_PROC_NULL : 1;
    MPI_Reduce(out, in, rank == 1 ? 5 : 1, MPI_INT, rank == 1 ? MPI_MIN : MPI_SUM, root, both);
    MPI_Gatherv(out, 1 + rank / 2, MPI_INT, in, uneven, places, MPI_INT, root, both);
    MPI_Allgather(out, 1 + rank % 2, MPI_INT, in, 2 - rank % 2, MPI_INT, both);
    MPI_Bcast(in, 1, MPI_INT, ODD(root, 0), both); /* expect: collective-mismatch error root 2 */
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
}

static void order(void)
{
    MPI_Comm swapped, left;
    MPI_Win window;
    MPI_Comm_dup(WORLD, &swapped);
    MPI_Comm_dup(WORLD, &left);
    MPI_Win_create(in, 8, 1, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(ODD(0, MPI_MODE_NOSTORE), window);
    MPI_Win_fence(ODD(MPI_MODE_NOSUCCEED, 0), window); /* expect: collective-mismatch error arguments 2 */
    MPI_Win_free(&window);
    if (rank == 2)
        MPI_Barrier(swapped); /* expect: collective-mismatch error order 2 */
    MPI_Bcast(in, 1, MPI_INT, 0, swapped);
    if (rank != 2)
        MPI_Barrier(swapped);
    if (rank != 2)
        MPI_Bcast(in, 1, MPI_INT, 0, left);
    MPI_Comm_free(&left); /* expect: collective-mismatch error order 2 */
    MPI_Comm_free(&swapped);
    if (rank != 2)
        MPI_Barrier(WORLD);
    MPI_Finalize(); /* expect: collective-mismatch error order 2 */
}
/* clang-format on */

int main(void)
{
    begin(MPI_THREAD_SINGLE);
    legal();
    arguments();
    neighbors();
    groups();
    order();
    return 0;
}
