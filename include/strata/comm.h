/* The service of the provider `comm`: what each communicator is, in terms that all its members
 * share. It sends no message. All of it is thread-safe.
 *
 * While `comm` is in the chain, each description of `operations` has its `communicator`, which an
 * operation holds until it is released. */
#ifndef STRATA_COMM_H
#define STRATA_COMM_H

#include <strata/operations.h>

STRATA_BEGIN_DECLS

/* The members of a group. World ranks are those of the library's own MPI_COMM_WORLD, as in reports,
 * whatever a layer below makes of that handle. */
typedef struct strata_members {
    int size;
    int first, step; /* member i is world rank first + i * step, unless there is a `lookup` */
    int (*lookup)(const struct strata_members *members, int rank);
} strata_members_t;

/* MPI_UNDEFINED for a process of another world. A value that is no rank of the group, such as
 * MPI_PROC_NULL, MPI_ANY_SOURCE or MPI_ROOT, comes back as it is. Safe in a signal handler. */
static inline int strata_members_world_rank(const strata_members_t *members, int rank)
{
    if (rank < 0 || rank >= members->size)
        return rank;
    return members->lookup != NULL ? members->lookup(members, rank)
                                   : members->first + rank * members->step;
}

/* It never changes. It lives until the program frees its handle, or longer if it is held. */
typedef struct strata_comm {
    uint64_t identity; /* equal on all members, in both groups; never 0 */
    MPI_Comm handle;   /* not to be used once the program has freed it */
    int rank, size;
    bool inter;
    bool foreign; /* some member belongs to another world */

    /* No other communicator of this process has had its identity. False for those that join
     * worlds, those whose constructor was not seen, and those made from either. */
    bool unique;

    const strata_members_t *local;
    const strata_members_t *peers; /* that messages name: the remote group, or else the local one */

    /* MPI_CART, MPI_GRAPH, MPI_DIST_GRAPH or MPI_UNDEFINED, and the neighbours' ranks in the order
     * of a neighbourhood collective's blocks. Those of a grid may be MPI_PROC_NULL. */
    int topology;
    int source_count, destination_count;
    const int *sources, *destinations;
} strata_comm_t;

/* The world rank of a peer or a root, as strata_members_world_rank gives it. */
static inline int strata_comm_world_rank(const strata_comm_t *comm, int peer)
{
    return strata_members_world_rank(comm->peers, peer);
}

/* The world rank of the peer of an operation's `send` or `receive`. In the events that have a
 * status, a wildcard gives the actual sender. MPI_UNDEFINED if the communicator is not known. */
static inline int strata_operation_world_peer(const strata_operation_t *operation,
                                              const strata_buffer_t *side)
{
    const strata_comm_t *comm = operation->description.communicator;
    int peer = side->peer;
    if (peer == MPI_ANY_SOURCE && operation->status != NULL &&
        operation->outcome == STRATA_OUTCOME_DONE)
        peer = operation->status->MPI_SOURCE;
    if (comm == NULL)
        return MPI_UNDEFINED;
    return strata_comm_world_rank(comm, peer);
}

/* What a module wants to know of communicators. Callbacks run with no lock held, and `storage` is
 * the module's own bytes of the communicator. */
typedef struct strata_comm_observer {
    size_t size;    /* sizeof(strata_comm_observer_t). Every other member is optional. */
    size_t storage; /* how many; they start as zeros, and are aligned for any type */

    /* Inside `call`, which has just made it on all members, so the module may make collective calls
     * on it. MPI_Init makes MPI_COMM_WORLD, MPI_COMM_SELF and a spawned job's parent. `parent` is
     * the call's communicator, or NULL. Two cases allow no such calls:
     *   - the mode of `call` is nonblocking (MPI_Comm_idup): the handle is not yet usable;
     *   - `call` is NULL: the constructor was not seen, and this process has just met the handle.
     */
    void (*created)(const strata_comm_t *comm, const strata_comm_t *parent, strata_call_t *call,
                    void *storage);

    /* Inside the MPI_Comm_free or MPI_Comm_disconnect that has just freed it. Operations may still
     * be pending. It does not come for those that are left at the end, or are freed unseen. */
    void (*freed)(const strata_comm_t *comm, strata_call_t *call, void *storage);

    /* Last of all, when nothing holds it. That may be after MPI_Finalize, or inside the library. */
    void (*released)(const strata_comm_t *comm, void *storage);
} strata_comm_observer_t;

typedef struct strata_comms {
    /* Call it in `open`. `storage_key`, which may be NULL, is for strata_comm_storage. */
    strata_status_t (*observe)(strata_instance_t *self, const strata_comm_observer_t *observer,
                               size_t *storage_key);

    /* NULL if the handle is null, freed or unknown: then pass the call on, for the library to
     * judge. It takes any value, so it may be called before the library has seen the handle. */
    const strata_comm_t *(*find)(MPI_Comm handle);

    /* The same for a handle that the library has accepted, which need not have been seen. */
    const strata_comm_t *(*learn)(MPI_Comm handle);

    /* Both ignore NULL. */
    void (*hold)(const strata_comm_t *comm);
    void (*release)(const strata_comm_t *comm);

    /* Visits those that the program has not freed, in the order of their identities, so that
     * collective calls in `visit` match. */
    void (*each)(void (*visit)(const strata_comm_t *comm, void *context), void *context);

    /* The one that a window or a file was made on, which it holds, or NULL. */
    const strata_comm_t *(*of_window)(MPI_Win window);
    const strata_comm_t *(*of_file)(MPI_File file);
} strata_comms_t;

static inline void *strata_comm_storage(const strata_comm_t *comm, size_t key)
{
    return (char *)comm + key;
}

#define STRATA_COMMS_SIGNATURE "strata_comms_t 1"

static inline strata_status_t strata_comms_subscribe(strata_instance_t *self,
                                                     const strata_comms_t **service)
{
    return strata_service_subscribe(self, "comm", STRATA_COMMS_SIGNATURE, (const void **)service);
}

STRATA_END_DECLS

#endif
