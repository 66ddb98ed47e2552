/* What the parts of the module `hang` share. */
#ifndef HANG_HANG_H
#define HANG_HANG_H

#include "record/waits.h"

#include <strata/callsites.h>
#include <strata/comm.h>
#include <strata/stacks.h>

#pragma GCC visibility push(hidden)

typedef struct hang {
    const strata_operations_t *operations;
    const strata_comms_t *comms;
    const strata_callsites_t *callsites;
    const strata_stacks_t *stacks;
    size_t operation_key, comm_key;

    uint64_t after_ms;
    bool ends;            /* hang.action is abort */
    bool concurrent;      /* several threads may be in MPI at once */
    _Atomic int users;    /* the world and each session, from the start of their initialisation */
    _Atomic bool started; /* one of them is up */
} hang_t;

extern hang_t hang;
extern const strata_observer_t hang_observer;

/* Adds to a counter that the watchdog reads, and that other threads may write. */
static inline uint64_t counter_add(uint64_t *counter, uint64_t amount)
{
    if (strata_unlikely(__atomic_load_n(&hang.concurrent, __ATOMIC_RELAXED)))
        return __atomic_add_fetch(counter, amount, __ATOMIC_RELAXED);
    uint64_t sum = __atomic_load_n(counter, __ATOMIC_RELAXED) + amount;
    __atomic_store_n(counter, sum, __ATOMIC_RELAXED);
    return sum;
}

#pragma GCC visibility pop

#endif
