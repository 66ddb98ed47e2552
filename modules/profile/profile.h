/* What the files of `profile` share. */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include <stdatomic.h>
#include <strata/callsites.h>
#include <strata/operations.h>
#include <strata/phases.h>

/* No row has this phase, so while profiling is off every call misses the fast path. */
#define PHASE_OFF UINT64_MAX

typedef struct profile {
    _Atomic uint64_t phase; /* that calls are added to now */
    bool tool_calls;
    uint64_t last_phase; /* that is kept */
    size_t storage_key;
    const strata_operations_t *operations;
    const strata_callsites_t *callsites;
    const strata_phases_t *phases;
} profile_t;

extern profile_t profile __attribute__((visibility("hidden")));

/* measure.c */
extern const strata_observer_t profile_observer;
void profile_begin_phase(strata_phase_t begun, int level);

/* save.c */
void profile_save(strata_record_t *record);
uint64_t profile_ticks_in_mpi(void); /* of the busiest thread, up to now */

/* The time of these calls is not "time in MPI": the run's elapsed time leaves it out too. */
static inline bool starts_or_ends_mpi(const strata_signature_t *function)
{
    return function->kind == STRATA_KIND_INIT || function->kind == STRATA_KIND_FINALIZE;
}

#endif
