/* Requests that nobody waits for, but whose memory the library still uses: those that the program
 * has freed while they were active, and the side channel's sends. */
#ifndef PIGGYBACK_ORPHANS_H
#define PIGGYBACK_ORPHANS_H

#include "parcel.h"

#include <stdatomic.h>

#pragma GCC visibility push(hidden)

/* How many are tested after each call: all receives into a copy, and a few others. */
extern _Atomic size_t orphans_awaited;

void orphans_open(void);

/* Also learns the way to the next layer from the signatures that it is shown. */
strata_call_hook_t orphans_hook_for(const strata_signature_t *function);

/* Takes over a quiet request, and frees `memory` when it is complete. */
void orphans_adopt_post(MPI_Request request, void *memory);

void orphans_sweep(void);
void orphans_finalize(void);

/* After the library's MPI_Finalize, inside which a freed receive may have got its data. */
void orphans_deliver_last(void);

#pragma GCC visibility pop

/* After any call from which the program may conclude that a freed receive has its data. */
static inline void orphans_deliver(void)
{
    if (strata_unlikely(atomic_load_explicit(&orphans_awaited, memory_order_relaxed) != 0))
        orphans_sweep();
}

#endif
