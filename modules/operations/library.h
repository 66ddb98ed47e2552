/* What the provider asks of the MPI library, unseen by the tools below, and of its peers. */
#ifndef OPERATIONS_LIBRARY_H
#define OPERATIONS_LIBRARY_H

#include "modules/queries.h"

#include <strata/comm.h>
#include <strata/handles.h>

#define LIBRARY_QUERIES(X)                                                                         \
    X(Cart_shift)                                                                                  \
    X(Cartdim_get)                                                                                 \
    X(Comm_call_errhandler)                                                                        \
    X(Comm_rank)                                                                                   \
    X(Comm_remote_size)                                                                            \
    X(Comm_size)                                                                                   \
    X(Comm_test_inter)                                                                             \
    X(Dist_graph_neighbors_count)                                                                  \
    X(Error_class)                                                                                 \
    X(Graph_neighbors_count)                                                                       \
    X(Query_thread)                                                                                \
    X(Request_free)                                                                                \
    X(Topo_test)                                                                                   \
    X(Type_size_x)

/* Open MPI 5 warns of MPI_Type_size_x, whose successor older libraries lack. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
typedef struct library {
    LIBRARY_QUERIES(QUERY_MEMBER)
    const strata_handles_t *handles;
    const strata_comms_t *comms; /* NULL unless `comm` is in the chain */
    bool threads;                /* may call MPI at the same time */
} library_t;
#pragma GCC diagnostic pop

extern library_t library __attribute__((visibility("hidden")));

strata_status_t library_open(strata_instance_t *self);

static inline void library_hold_comm(const strata_comm_t *comm)
{
    if (comm != NULL)
        library.comms->hold(comm);
}

static inline void library_release_comm(const strata_comm_t *comm)
{
    if (comm != NULL)
        library.comms->release(comm);
}

/* For a datatype that the library has accepted. */
static inline MPI_Count library_type_size(MPI_Datatype type)
{
    MPI_Count size = 0;
    if (type != MPI_DATATYPE_NULL)
        library.Type_size_x(type, &size);
    return size > 0 ? size : 0;
}

#endif
