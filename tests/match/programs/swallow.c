/* A tool that stands for a library in which these collectives neither fail nor wait, so that one
 * job can make every mistake. It does not look at their arguments. */
#define SWALLOW(name)                                                                              \
    int MPI_##name(void)                                                                           \
    {                                                                                              \
        return 0;                                                                                  \
    }

SWALLOW(Allgather)
SWALLOW(Allgatherv)
SWALLOW(Allreduce)
SWALLOW(Alltoall)
SWALLOW(Alltoallv)
SWALLOW(Alltoallw)
SWALLOW(Barrier)
SWALLOW(Bcast)
SWALLOW(Gather)
SWALLOW(Gatherv)
SWALLOW(Neighbor_alltoallv)
SWALLOW(Reduce)
SWALLOW(Reduce_scatter)
SWALLOW(Scan)
SWALLOW(Scatterv)
SWALLOW(Win_fence)
