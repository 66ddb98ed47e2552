/* The checks that one rank can make by itself. gate.c runs them before each call goes down. Those
 * that return a bool say whether the arguments are sound enough to be looked at further. */
#ifndef CHECK_LOCAL_H
#define CHECK_LOCAL_H

#include "check.h"

#include <strata/chain.h>
#include <string.h>

#pragma GCC visibility push(hidden)

#define HAS(function, role) ((function)->places[STRATA_ROLE_##role] != 0)

/* Only for an argument that the call has. */
#define ROLE(call, role) ((call)->arguments[(call)->function->places[STRATA_ROLE_##role] - 1])
#define ARGUMENT(call, index, type) STRATA_ARGUMENT_AS(type, (call)->arguments[index])

#define LOCAL_QUERIES(X)                                                                           \
    X(Initialized)                                                                                 \
    X(Finalized)                                                                                   \
    X(Query_thread)                                                                                \
    X(Comm_get_attr)                                                                               \
    X(Comm_set_attr)                                                                               \
    X(Comm_create_keyval)                                                                          \
    X(Comm_free_keyval)                                                                            \
    X(Comm_group)                                                                                  \
    X(Comm_split)                                                                                  \
    X(Comm_free)                                                                                   \
    X(Comm_set_errhandler)                                                                         \
    X(Cart_get)                                                                                    \
    X(Group_size)                                                                                  \
    X(Group_translate_ranks)                                                                       \
    X(Group_free)                                                                                  \
    X(Win_get_group)                                                                               \
    X(Get)                                                                                         \
    X(Allreduce)                                                                                   \
    X(Allgather)                                                                                   \
    X(Send)                                                                                        \
    X(Isend)                                                                                       \
    X(Mprobe)                                                                                      \
    X(Improbe)                                                                                     \
    X(Mrecv)                                                                                       \
    X(Test)                                                                                        \
    X(Wait)

#define LOCAL_QUERY_MEMBER(name) __typeof__(PMPI_##name) *name; /* NOLINT(bugprone-macro-*) */

typedef struct local_queries {
    LOCAL_QUERIES(LOCAL_QUERY_MEMBER)
} local_queries_t;

extern local_queries_t quiet;

/* What is decided once for each function. */
typedef struct plan {
    const struct rule *rule; /* or NULL */
    uint32_t handles;        /* a bit for each argument that is a handle to check */
    uint32_t nullable;       /* for each handle that may be null */
    uint32_t pointers;       /* for each that must not be NULL */
    uint32_t made;           /* for each that points to a new handle */
    bool frees;              /* the handle that its only argument points to */
    bool transfers, requests;
    uint8_t when;    /* lifecycle.c */
    uint8_t threads; /* threads.c */
} plan_t;

/* gate.c */
strata_status_t local_open(strata_instance_t *self, uint64_t watched_bytes);

/* Whether the call comes from a callback within another. */
bool call_is_nested(void);

/* Whether the program made the call, and not a tool above. Ask before it goes down. */
static inline bool call_is_programs(const strata_call_t *call)
{
    return strata_caller.function == call->function->id && strata_caller.address != NULL;
}

/* Whether it is MPI_ and one of `names`, or the large-count form. Blanks separate the names, which
 * may end with '*'. */
bool function_is_among(const strata_signature_t *function, const char *names);

/* report.c. Both report an `invalid-argument` at the call, and return false. */
STRATA_COLD bool refuse(const strata_call_t *call, const char *key, const char *format, ...)
    STRATA_PRINTF(3, 4);
STRATA_COLD bool caution(const strata_call_t *call, const char *key, const char *format, ...)
    STRATA_PRINTF(3, 4);

/* lifecycle.c */
void lifecycle_plan(const strata_signature_t *function, plan_t *plan);
bool lifecycle_admits(const strata_call_t *call, const plan_t *plan);
strata_call_hook_t lifecycle_hook_for(const strata_signature_t *function);
strata_location_t lifecycle_init_location(void);
int lifecycle_tag_limit(void);

/* threads.c */
void threads_open(void);
void threads_plan(const strata_signature_t *function, plan_t *plan);
void threads_start(int level, place_t init);
void threads_stop(void);
void threads_check_finalize(const strata_call_t *call);
void threads_report_unannounced(void);
bool threads_are_concurrent(void);

/* Around each call that is not nested. */
void threads_enter(const strata_call_t *call, const plan_t *plan);
void threads_leave(void);
strata_status_t threads_observe(strata_instance_t *self);
bool thread_is_in_call(void);

/* handles.c. `letter` is a STRATA_PARAMETER_ value, and `what` names the argument, or is NULL. */
void handles_open(void);
strata_call_hook_t handles_hook_for(const strata_signature_t *function);
void handles_plan(const strata_signature_t *function, plan_t *plan);
bool handle_check(const strata_call_t *call, char letter, strata_argument_t value,
                  const char *what);
bool handle_is_null(char letter, strata_argument_t value);
bool handle_is_wild(char letter, strata_argument_t value);
bool handle_is_live(char letter, strata_argument_t value);
bool handle_check_free(const strata_call_t *call, strata_argument_t *value);
void handles_note_made(const strata_call_t *call, const plan_t *plan, place_t place);
void handles_note_freed(char letter, strata_argument_t value, place_t place);
void handles_report_leaks(const char *letters);

/* arguments.c */
void arguments_plan(const strata_signature_t *function, plan_t *plan);
bool arguments_check(const strata_call_t *call, const plan_t *plan);
bool rank_check(const strata_call_t *call, const char *what, int64_t rank, int size);
bool tag_check(const strata_call_t *call, int tag);

/* The layout of a type that is to move data, or NULL if it is wrong or unknown. */
const strata_type_t *type_check(const strata_call_t *call, MPI_Datatype handle, bool empty,
                                const char *what);

/* transfers.c */
bool transfer_check(strata_call_t *call);

/* operators.c */
bool operator_is_predefined(MPI_Op op);
int operator_number(MPI_Op op); /* equal on all ranks; 0 unless it is predefined */
bool operator_check(const strata_call_t *call, MPI_Op op, const strata_type_t *type);

/* buffered.c */
strata_call_hook_t attachment_hook_for(const strata_signature_t *function);
void attachment_check_send(const strata_call_t *call, MPI_Count bytes);

/* requests.c */
strata_status_t requests_open(strata_instance_t *self);
void requests_report_leaks(void);

/* Before each call that takes requests. */
void requests_note_call(void);

/* Whether it is the handle of every request that is complete from the start. */
bool request_is_shared(MPI_Request request);

/* Whether it is among the handles that were lately completed or freed. */
bool request_has_ended(MPI_Request request, place_t *creation);

/* A Wait on a copy of a shared handle may be booked to the wrong operation. Whether this one may
 * thus be complete already; with `completing`, whether it may have been before the current call. */
bool request_is_in_doubt(const strata_operation_t *operation, bool completing);

/* request_use.c */
void requests_check(const strata_call_t *call);

/* unseen.c. If so, a handle that seems freed may have been made again. */
bool program_calls_pmpi(void);

/* memory.c */
typedef enum memory_state {
    MEMORY_READABLE,
    MEMORY_UNMAPPED,
    MEMORY_OPAQUE, /* such as a device's */
} memory_state_t;

/* The first takes an address near a readable one for readable. The second always asks. */
memory_state_t memory_state(uintptr_t address);
memory_state_t memory_probe(uintptr_t address);

/* Reports a buffer whose first byte is at an address that does not exist. */
bool memory_check(const strata_call_t *call, const void *buffer, uintptr_t first, const char *what);

#pragma GCC visibility pop

#endif
