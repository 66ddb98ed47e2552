/* What the checks that need another rank share. docs/matching.md explains how they work.
 *
 * One lock guards all their state. A function of theirs needs it unless it says otherwise. */
#ifndef CHECK_MATCH_H
#define CHECK_MATCH_H

#include "check.h"
#include "modules/queries.h"

#pragma GCC visibility push(hidden)

/* clang-format off */
#define MATCH_CALLS(X)                                                                             \
    X(Cancel) X(Comm_call_errhandler) X(Comm_create_errhandler) X(Comm_create_keyval)              \
    X(Comm_get_errhandler) X(Comm_set_attr) X(Comm_set_errhandler) X(Errhandler_free)              \
    X(Error_class) X(Error_string) X(Iallreduce) X(Irecv) X(Isend) X(Test) X(Wait)
/* clang-format on */

typedef struct match {
    struct {
        MATCH_CALLS(QUERY_MEMBER)
    } mpi;
    bool threads; /* may be in MPI at once */

    /* Pending calls of MPI_Comm_idup. Open MPI starts their steps whenever it makes progress, and
     * mixes them up with a collective that only some ranks have started by then. So a call in which
     * the library would make no progress must not poll meanwhile. */
    int duplicating;
} match_t;

extern match_t match;

enum {
    MICROSECOND = 1000,
    MILLISECOND = 1000 * MICROSECOND,
};

/* Takes the lock. False if the side channel is not open, or this thread has the lock already. */
bool match_enter(void);

/* For a thread inside the library, whose own lock the holder may want: it gives up after a while.
 */
bool match_enter_soon(void);

/* Sends the notes that have gathered, and gives the lock back. */
void match_leave(void);

/* Leaves the notes for a later call, with which they may share a message. */
void match_leave_quietly(void);

/* Takes the notes that have come, and lets the replay go on. */
void match_serve(void);

/* The same for a thread that has been waiting for so long. Others may take the lock meanwhile. */
void match_idle(int64_t waited);

/* These need no lock. */
int64_t match_now(void);
uint32_t match_thread(void);                               /* small, and not 0 */
uint16_t match_number(const strata_signature_t *function); /* equal on all ranks */
const strata_signature_t *match_function(uint16_t number);

static inline uint64_t match_mix(uint64_t hash, uint64_t value)
{
    __uint128_t product = (__uint128_t)((hash ^ 0x2545f4914f6cdd1dU) + value) * 0x9e3779b97f4a7c15U;
    return ((uint64_t)product ^ (uint64_t)(product >> 64)) + (hash << 17 | hash >> 47);
}

/* Whether the call could not have returned without all the operations that it completes. */
static inline bool match_waits_for_all(const strata_call_t *call)
{
    if (call->function->kind == STRATA_KIND_REQUEST_FREE ||
        (call->function->traits & STRATA_TRAIT_POLLS))
        return false;
    int named = 0;
    for (int i = 0; (call->function->traits & STRATA_TRAIT_ANY) && i < call->operation_count; i++)
        named += call->operations[i] != NULL;
    return named <= 1;
}

/* What experience has taught of a call site. */
typedef struct habit {
    bool excused;   /* it is in a deadlock that has been reported */
    bool impatient; /* waiting there for the other ranks has been in vain */
    uint8_t waits;
} habit_t;

/* By the site's number. Valid until the next call. */
habit_t *match_habit(uint32_t site);

/* A finding that is about the first `culprits` of its calls. */
typedef struct charge {
    const char *kind, *rule;
    strata_severity_t severity;
    const strata_related_t *calls;
    size_t count, culprits;
    strata_detail_t details[6]; /* up to the first without a name */
} charge_t;

/* Needs no lock. */
STRATA_COLD void match_report(const charge_t *charge, const char *format, ...) STRATA_PRINTF(2, 3);

static inline strata_related_t match_own_call(place_t place)
{
    return (strata_related_t){strata_world_rank(), place.function->name,
                              strata_location_share(place.site->location)};
}

/* Call it last in `open`, so that the local checks of a call come first. */
strata_status_t match_open(strata_instance_t *self);

/* Each part observes on its own. */
strata_status_t match_messages_open(strata_instance_t *self);
strata_status_t match_collectives_open(strata_instance_t *self);

/* ---- match_margin.c: none of it needs the lock ---- */

void margin_note(place_t place, MPI_Count bytes);
void margin_save(strata_record_t *record);

/* ---- match_fatal.c: none of it needs the lock ---- */

void fatal_start(void);
void fatal_stop(void);
strata_call_hook_t fatal_hook_for(const strata_signature_t *function);

#pragma GCC visibility pop

#endif
