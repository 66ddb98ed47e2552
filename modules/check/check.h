/* What all parts of the module `check` share: its providers, and how a finding is reported. */
#ifndef CHECK_H
#define CHECK_H

#include <strata/callsites.h>
#include <strata/piggyback.h>

#pragma GCC visibility push(hidden)

typedef struct check {
    const strata_callsites_t *callsites;
    const strata_operations_t *operations;
    const strata_datatypes_t *datatypes;
    const strata_comms_t *comms;
    const strata_piggyback_t *piggyback;
} check_t;

extern check_t check;

/* A call of this rank. */
typedef struct place {
    const strata_signature_t *function; /* NULL if there is no such call */
    const strata_site_t *site;
} place_t;

/* This thread's current call. Ask before it goes down. */
static inline place_t place_of_call(const strata_call_t *call)
{
    return (place_t){call->function, check.callsites->current()};
}

/* The call that created an operation. For a blocking one, ask within that call. */
place_t place_of_operation(const strata_operation_t *operation);

/* A mistake of the application's. */
typedef struct fault {
    const char *kind;
    strata_severity_t severity;
    const char *key; /* the rule that was broken; repeats at one place are one finding */
    place_t place;
    place_t other;            /* another call of this rank with a part in it, if any */
    strata_related_t foreign; /* or one of another rank, unless its `call` is NULL */
} fault_t;

/* Writes the finding before it returns. */
STRATA_COLD void fault_report(const fault_t *fault, const char *format, ...) STRATA_PRINTF(2, 3);

/* Observes before any other part, so that place_of_operation is valid in all their events. */
strata_status_t places_open(strata_instance_t *self);

#pragma GCC visibility pop

#endif
