/* The service of the provider `paths`: the process's state graph. A state is an MPI function with
 * the exact call path that led to it. An edge stands for the code between two states of one thread.
 *
 * The provider saves the graph with its counts, so a module's records need only name states and
 * edges by their numbers. Both live until exit, and their members here never change. */
#ifndef STRATA_PATHS_H
#define STRATA_PATHS_H

#include <strata/operations.h>

STRATA_BEGIN_DECLS

/* One call in the application's code. Paths that begin alike share their outer frames. */
typedef struct strata_path_frame {
    const struct strata_path_frame *caller; /* NULL for the outermost */
    strata_location_t location;
} strata_path_frame_t;

typedef struct strata_state {
    const strata_signature_t *function;
    strata_location_t site;          /* the path's innermost frame in the application */
    uint32_t number;                 /* from 1, without gaps */
    const strata_path_frame_t *path; /* that frame; NULL if the thread has none */
} strata_state_t;

typedef struct strata_edge {
    const strata_state_t *from; /* NULL for a thread's first call, or if it did not fit */
    const strata_state_t *to;
    uint32_t number; /* from 1, without gaps */
} strata_edge_t;

/* Whether calls of this function move data, wait or involve other processes. */
static inline bool strata_communicates(const strata_signature_t *function)
{
    switch (function->kind) {
    case STRATA_KIND_OTHER:
        return function->mode != STRATA_MODE_NONE || (function->traits & STRATA_TRAIT_COLLECTIVE);
    case STRATA_KIND_ABORT: /* often made by a signal handler, on a stack that cannot be unwound */
    case STRATA_KIND_PCONTROL:
    case STRATA_KIND_TYPE_COMMIT:
    case STRATA_KIND_TYPE_FREE:
        return false;
    default:
        return true;
    }
}

typedef struct strata_paths {
    /* Whether calls of this function are states. Local queries, such as MPI_Wtime, are not. */
    bool (*is_state)(const strata_signature_t *function);

    /* The edge by which this thread reached the call in progress. Ask in a hook, before or after
     * proceeding, or in an event; all get the same answer, and the edge is counted once. NULL if
     * the call is no state, or the graph is full. A small send's path is found only once the
     * message has left, unless someone asks sooner: so ask after proceeding where you can. */
    const strata_edge_t *(*step)(const strata_call_t *call);
} strata_paths_t;

#define STRATA_PATHS_SIGNATURE "strata_paths_t 1"

static inline strata_status_t strata_paths_subscribe(strata_instance_t *self,
                                                     const strata_paths_t **service)
{
    return strata_service_subscribe(self, "paths", STRATA_PATHS_SIGNATURE, (const void **)service);
}

STRATA_END_DECLS

#endif
