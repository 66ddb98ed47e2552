/* Wrong arguments, each beside legal ones that look like them. For 2 ranks. */
#include "mistakes.h"

#include <sys/mman.h>

static int a[64], b[64], rank, n;
static double x[8], y[8];
static MPI_Datatype t;
static MPI_Comm c;
static MPI_Group g;
static MPI_Request r;
static MPI_Status s;

static void messages(void)
{
    void *gone = mmap(NULL, 8 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    munmap(gone, 8 << 20);
    int *wild = (int *)gone + (1 << 20);
    BAD(MPI_Send(wild, 1, MPI_INT, 0, 0, WORLD));                /* error: buffer */
    BAD(MPI_Send(NULL, 1, MPI_INT, 0, 0, WORLD));                /* error: buffer */
    BAD(MPI_Send(a, -1, MPI_INT, 0, 0, WORLD));                  /* error: count */
    BAD(MPI_Send(a, 1, MPI_INT, 2, 0, WORLD));                   /* error: rank */
    BAD(MPI_Send(a, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD));      /* error: rank */
    BAD(MPI_Send(a, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD));         /* error: tag */
    BAD(MPI_Send(MPI_IN_PLACE, 1, MPI_INT, 0, 0, WORLD));        /* error: in-place */
    BAD(MPI_Recv(a, 1, MPI_INT, 0, -7, WORLD, IGNORE));          /* error: tag */
    BAD(MPI_Recv(a, 1, MPI_DATATYPE_NULL, 0, 0, WORLD, IGNORE)); /* error: null-handle */
    BAD(MPI_Irecv(a, 1, MPI_INT, 0, 0, WORLD, NULL));            /* error: null-pointer */
    BAD(MPI_Iprobe(5, 0, WORLD, &n, IGNORE));                    /* error: rank */
    BAD(MPI_Bsend(a, 1, MPI_INT, 0, 0, WORLD));                  /* error: attach */
    BAD(MPI_Send(NULL, 0, MPI_DATATYPE_NULL, 0, 0, WORLD));      /* warning: null-handle */
    MPI_Send(wild, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Sendrecv(NULL, 0, MPI_INT, 0, 0, NULL, 0, MPI_INT, 0, MPI_ANY_TAG, SELF, IGNORE);
    MPI_Sendrecv(a, 2, MPI_INT, 0, 0, a + 2, 2, MPI_INT, 0, 0, SELF, IGNORE);
    MPI_Sendrecv_replace(a, 2, MPI_INT, 0, 0, 0, 0, SELF, IGNORE);
    BAD(MPI_Sendrecv(a, 3, MPI_INT, 0, 0, a + 2, 3, MPI_INT, 0, 0, SELF, &s)); /* error: alias */
}

static void handles(void)
{
    MPI_Comm garbage = sizeof(MPI_Comm) == sizeof(int) ? (MPI_Comm)7 : (MPI_Comm)(size_t)x, copy;
    BAD(MPI_Barrier(MPI_COMM_NULL)); /* error: null-handle */
    BAD(MPI_Barrier((MPI_Comm)0));   /* error: wild-handle */
    BAD(MPI_Barrier(garbage));       /* error: wild-handle */
    BAD(MPI_Comm_rank(WORLD, NULL)); /* error: null-pointer */
    MPI_Comm_dup(WORLD, &c);
    copy = c;
    MPI_Comm_free(&c);            /* the free */
    BAD(MPI_Comm_size(copy, &n)); /* error: freed-handle */
    BAD(MPI_Comm_free(&copy));    /* error: freed-handle */
    c = WORLD;
    BAD(MPI_Comm_free(&c)); /* error: free-predefined */

    MPI_Group twice;
    MPI_Comm_group(WORLD, &g);
    MPI_Comm_group(WORLD, &twice);
    MPI_Group_free(&twice);
    MPI_Group_size(g, &n);
    BAD(MPI_Group_incl(g, 2, (int[]){1, 1}, &twice)); /* error: rank */
    BAD(MPI_Group_excl(g, 1, (int[]){2}, &twice));    /* error: rank */
    BAD(MPI_Comm_create(SELF, g, &c));                /* error: group */
    BAD(MPI_Comm_split(WORLD, -3, 0, &c));            /* error: constant */
    BAD(MPI_Comm_remote_size(WORLD, &n));             /* error: communicator */
    MPI_Group_incl(g, 0, NULL, &twice);
    MPI_Group_free(&g);
}

static void datatypes(void)
{
    int four[] = {4}, three[] = {3}, two[] = {2}, minus[] = {-1}, c_order = MPI_ORDER_C;
    BAD(MPI_Type_contiguous(-1, MPI_INT, &t));         /* error: count */
    BAD(MPI_Type_vector(1, 1, 1, MPI_INT, NULL));      /* error: null-pointer */
    BAD(MPI_Type_indexed(1, minus, two, MPI_INT, &t)); /* error: count */
    BAD(MPI_Type_create_subarray(1, four, three, two, c_order, MPI_INT, &t)); /* error: subarray */
    MPI_Type_vector(2, 2, 1, MPI_INT, &t);
    BAD(MPI_Send(a, 1, t, 0, 0, SELF)); /* error: uncommitted */
    MPI_Type_size(t, &n);
    MPI_Type_commit(&t);
    MPI_Sendrecv(a, 1, t, 0, 0, b, 4, MPI_INT, 0, 0, SELF, IGNORE);
    BAD(MPI_Recv(a, 1, t, 0, 0, SELF, IGNORE)); /* error: overlapping-type */
    MPI_Datatype copy = t;
    MPI_Type_free(&t);
    BAD(MPI_Send(a, 1, copy, 0, 0, SELF)); /* error: freed-handle */
    BAD(MPI_Type_free(&copy));             /* error: freed-handle */

    MPI_Aint address;
    MPI_Get_address(a, &address);
    MPI_Type_create_hindexed(1, two, &address, MPI_INT, &t);
    MPI_Type_commit(&t);
    MPI_Bcast(MPI_BOTTOM, 1, t, 0, WORLD);
    MPI_Type_free(&t);
    n = 0;
    MPI_Pack(a, 2, MPI_INT, b, 8, &n, SELF);
    BAD(MPI_Pack(a, 1, MPI_INT, b, 8, &n, SELF)); /* error: packing */
}

static void collectives(void)
{
    int ones[] = {1, 1}, same[] = {0, 0}, apart[] = {1, 0}, *root_only = rank == 0 ? b : NULL;
    MPI_Datatype i = MPI_INT, its_type = rank == 0 ? MPI_INT : MPI_DATATYPE_NULL;
    BAD(MPI_Bcast(a, 1, MPI_INT, 2, WORLD));                            /* error: rank */
    BAD(MPI_Allreduce(a, a, 1, MPI_INT, MPI_SUM, WORLD));               /* error: alias */
    BAD(MPI_Allreduce(x, y, 1, MPI_DOUBLE, MPI_BAND, WORLD));           /* error: operator */
    BAD(MPI_Allreduce(a, b, 1, MPI_INT, MPI_MAXLOC, WORLD));            /* error: operator */
    BAD(MPI_Allreduce(a, b, 1, MPI_INT, MPI_REPLACE, WORLD));           /* error: operator */
    BAD(MPI_Allreduce(a, b, 1, MPI_INT, MPI_OP_NULL, WORLD));           /* error: null-handle */
    BAD(MPI_Allreduce(a, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, WORLD));    /* error: in-place */
    BAD(MPI_Reduce(MPI_IN_PLACE, b, 1, MPI_INT, MPI_SUM, 0, WORLD));    /* error: in-place */
    BAD(MPI_Allgatherv(a, 1, MPI_INT, b, NULL, apart, MPI_INT, WORLD)); /* error: null-pointer */
    BAD(MPI_Allgatherv(a, 1, MPI_INT, b, ones, same, i, WORLD)); /* warning: overlapping-blocks */
    BAD(MPI_Allreduce(a, b, 1, MPI_CHAR, MPI_MAX, WORLD));       /* warning: operator */
    MPI_Allreduce(a, b, 1, MPI_2INT, MPI_MAXLOC, WORLD);
    MPI_Allgather(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, b, 1, MPI_INT, WORLD);
    MPI_Gather(a, 1, MPI_INT, root_only, rank == 0 ? 1 : -1, its_type, 0, WORLD);
    MPI_Gatherv(a, 1, MPI_INT, root_only, rank == 0 ? ones : NULL, apart, its_type, 0, WORLD);
    MPI_Scatterv(root_only, ones, same, its_type, a, 1, MPI_INT, 0, WORLD);
    MPI_Reduce(rank == 0 ? MPI_IN_PLACE : a, a, 1, MPI_INT, MPI_SUM, 0, WORLD);
    MPI_Reduce_scatter(MPI_IN_PLACE, a, ones, MPI_INT, MPI_SUM, WORLD);
}

static void topologies(void)
{
    int three[] = {3}, two[] = {2}, no[] = {0};
    BAD(MPI_Cart_create(WORLD, 1, three, no, 0, &c));                 /* error: topology */
    BAD(MPI_Dims_create(4, 1, three));                                /* error: topology */
    BAD(MPI_Cart_shift(WORLD, 0, 1, &n, &n));                         /* error: topology */
    BAD(MPI_Neighbor_allgather(a, 1, MPI_INT, b, 1, MPI_INT, WORLD)); /* error: topology */
    BAD(MPI_Graph_create(WORLD, 1, (int[]){1}, two, 0, &c));          /* error: rank */
    MPI_Cart_create(WORLD, 1, two, no, 0, &c);
    BAD(MPI_Cart_shift(c, 1, 1, &n, &n)); /* error: topology */
    BAD(MPI_Cart_rank(c, two, &n));       /* error: topology */
    /* The blocks for the missing neighbours lie on those for the real ones. */
    int ones[] = {1, 1}, same[] = {0, 0};
    MPI_Neighbor_alltoallv(a, ones, same, MPI_INT, b, ones, same, MPI_INT, c);
    MPI_Comm_free(&c);
}

static void requests(void)
{
    MPI_Request two[2] = {MPI_REQUEST_NULL, (MPI_Request)0}, copy;
    BAD(MPI_Waitall(2, two, MPI_STATUSES_IGNORE)); /* error: wild-handle */
    BAD(MPI_Test(two, NULL, IGNORE));              /* error: null-pointer */
    BAD(MPI_Start(two));                           /* error: null-handle */
    MPI_Wait(two, IGNORE);
    MPI_Waitall(0, NULL, MPI_STATUSES_IGNORE);

    MPI_Recv_init(a, 1, MPI_INT, 0, 0, SELF, &r);
    MPI_Start(&r);
    BAD(MPI_Start(&r)); /* error: request-active */
    MPI_Send(b, 1, MPI_INT, 0, 0, SELF);
    MPI_Wait(&r, IGNORE);
    MPI_Wait(&r, IGNORE);
    MPI_Request_free(&r);

    MPI_Irecv(a, 1, MPI_INT, 0, 0, SELF, &r);
    copy = r;
    BAD(MPI_Start(&r)); /* error: request-kind */
    MPI_Send(b, 1, MPI_INT, 0, 0, SELF);
    MPI_Wait(&r, IGNORE);
    BAD(MPI_Wait(&copy, IGNORE)); /* error: request-stale */
}

int main(int argc, char **argv)
{
    MPI_Initialized(&n);
    BAD(MPI_Comm_rank(WORLD, &rank)); /* error: before-init */
    MPI_Init(NULL, NULL);
    BAD(MPI_Init(&argc, &argv)); /* error: init-twice */
    MPI_Comm_rank(WORLD, &rank);
    messages();
    handles();
    datatypes();
    collectives();
    topologies();
    requests();
    MPI_Finalize();
    MPI_Finalized(&n);
    BAD(MPI_Barrier(WORLD)); /* error: after-finalize */
    return 0;
}
