/* What the provider asks of the MPI library. */
#ifndef COMM_LIBRARY_H
#define COMM_LIBRARY_H

#include "modules/queries.h"

#ifdef MPI_SESSION_NULL
#define SESSION_QUERIES(X) X(Group_from_session_pset)
#else
#define SESSION_QUERIES(X)
#endif

#define LIBRARY_QUERIES(X)                                                                         \
    SESSION_QUERIES(X)                                                                             \
    X(Cart_shift)                                                                                  \
    X(Cartdim_get)                                                                                 \
    X(Comm_create_keyval)                                                                          \
    X(Comm_free_keyval)                                                                            \
    X(Comm_get_attr)                                                                               \
    X(Comm_get_parent)                                                                             \
    X(Comm_group)                                                                                  \
    X(Comm_rank)                                                                                   \
    X(Comm_remote_group)                                                                           \
    X(Comm_remote_size)                                                                            \
    X(Comm_set_attr)                                                                               \
    X(Comm_size)                                                                                   \
    X(Comm_test_inter)                                                                             \
    X(Dist_graph_neighbors)                                                                        \
    X(Dist_graph_neighbors_count)                                                                  \
    X(Graph_neighbors)                                                                             \
    X(Graph_neighbors_count)                                                                       \
    X(Group_free)                                                                                  \
    X(Group_translate_ranks)                                                                       \
    X(Topo_test)

typedef struct library {
    LIBRARY_QUERIES(QUERY_MEMBER)
    __typeof__(PMPI_Comm_group) *own_group; /* past the layers that translate handles too */
} library_t;

extern library_t library __attribute__((visibility("hidden")));

#endif
