/* What the parts of the module `checksum` share. */
#ifndef CHECKSUM_CHECKSUM_H
#define CHECKSUM_CHECKSUM_H

#include <stdatomic.h>
#include <strata/checksum.h>

#pragma GCC visibility push(hidden)

/* The report adds these up over all ranks. */
typedef struct tally {
    _Atomic uint64_t checked, unchecked;
} tally_t;

typedef struct checksum {
    const strata_callsites_t *callsites;
    const strata_operations_t *operations;
    const strata_datatypes_t *datatypes;
    const strata_comms_t *comms;
    const strata_piggyback_t *piggyback;
    const strata_examiner_t *examiner; /* or NULL */
    bool beside_check;                 /* that module reports collectives that do not match */
    tally_t messages;                  /* each counts at its receiver */
    tally_t collectives;               /* each counts on every rank that calls it */
} checksum_t;

extern checksum_t checksum;

static inline void tally_add(tally_t *tally, bool checked)
{
    atomic_fetch_add_explicit(checked ? &tally->checked : &tally->unchecked, 1,
                              memory_order_relaxed);
}

/* Each half joins the providers, which are subscribed to by then. */
strata_status_t messages_open(strata_instance_t *self);

#pragma GCC visibility pop

#endif
