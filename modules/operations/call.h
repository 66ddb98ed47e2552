/* The provider's own side of functions and calls. */
#ifndef OPERATIONS_CALL_H
#define OPERATIONS_CALL_H

#include <strata/operations.h>

#pragma GCC visibility push(hidden)

typedef struct function function_t;

/* What a wrapper hands its arguments to: the least work that the function and its observers need.
 */
typedef int route_t(const function_t *function, strata_argument_t *arguments);

typedef struct follower {
    void (*notify)(strata_event_t, strata_operation_t *, strata_call_t *, void *);
    size_t storage_key;
    unsigned events;
} follower_t;

struct function {
    strata_signature_t signature; /* first, so that each leads to the other */
    route_t *route;
    strata_link_t *links;  /* from the program down, and then an empty one */
    follower_t *followers; /* from the program down */
    size_t follower_count;
    unsigned events; /* that any of them wants */
};

/* Generated. It ends with NULL. */
extern function_t *const functions[];

typedef struct call {
    strata_call_t public;              /* first, likewise */
    strata_description_t *description; /* NULL until someone asks */
    strata_description_t room;         /* for it, unless the call has an operation */
    MPI_Status status;                 /* in the place of MPI_STATUS_IGNORE */
} call_t;

/* routes.c */
route_t route_unobserved, route_plain, route_status;
void routes_choose(bool followed, bool threads);

/* begin.c */
route_t route_blocking, route_lasting;

/* requests.c */
route_t route_start, route_wait, route_request_free, route_request_use;

/* matching.c */
route_t route_matched_probe, route_window_flush, route_file_end;

/* Takes the message of a matched receive, and puts its envelope in the description. The result,
 * which may be NULL, goes to message_settle after the call. */
struct record *message_claim(call_t *call);
void message_settle(const call_t *call, struct record *message);

/* describe.c */
extern const strata_buffer_t no_buffer;
void call_describe_into(call_t *call, strata_description_t *description);
const strata_description_t *call_describe(strata_call_t *call);
const struct strata_comm *call_communicator(strata_call_t *call);

/* resolve.c */
const strata_description_t *call_resolve(strata_call_t *call);
MPI_Count call_bytes_sent(strata_call_t *call);

#pragma GCC visibility pop

#define HAS(call, role) ((call)->public.function->places[STRATA_ROLE_##role] != 0)

/* Only for an argument that the call has. */
#define ARGUMENT(call, role)                                                                       \
    ((call)->public.arguments[(call)->public.function->places[STRATA_ROLE_##role] - 1])

#define ARGUMENT_OR(call, role, type, fallback)                                                    \
    (HAS(call, role) ? STRATA_ARGUMENT_AS(type, ARGUMENT(call, role)) : (fallback))

static inline void call_open(call_t *call, const function_t *function, strata_argument_t *arguments)
{
    call->public.function = &function->signature;
    call->public.arguments = arguments;
    call->public.status = NULL;
    call->public.operations = NULL;
    call->public.operation_count = 0;
    call->public.status_ignored = false;
    call->public.edge = NULL;
    call->description = NULL;
}

static inline void call_provide_status_at(call_t *call, strata_argument_t *status)
{
    if (STRATA_ARGUMENT_AS(MPI_Status *, *status) == MPI_STATUS_IGNORE) {
        call->status = (MPI_Status){0};
        call->public.status_ignored = true;
        *status = (intptr_t)&call->status;
    }
    call->public.status = STRATA_ARGUMENT_AS(MPI_Status *, *status);
}

/* For a call that has one status. */
static inline void call_provide_status(call_t *call)
{
    call_provide_status_at(call, &ARGUMENT(call, STATUS));
}

static inline int call_run(call_t *call, const function_t *function)
{
    return strata_call_proceed(&call->public, function->links);
}

/* Runs the hooks and nothing else. `status` is the index of that argument, or -1. */
static inline __attribute__((always_inline)) int
call_simply(const function_t *function, strata_argument_t *arguments, int status)
{
    call_t call;
    call_open(&call, function, arguments);
    if (status >= 0)
        call_provide_status_at(&call, &arguments[status]);
    return function->links->hook(&call.public, function->links + 1);
}

#endif
