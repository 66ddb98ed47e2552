/* What the parts of the module `flow` share.
 *
 * `checksum` says whether data is right. Here hooks note the library's movements of bytes in a ring
 * (trace.h), and each end of a message picks out its own half of them (half.h). The sender mails
 * its half to the receiver, with a digest of every block of the data (dispatch.h). The receiver
 * joins the halves and forgets them (ledger.h), or opens an inquiry if the data is wrong
 * (inquiry.h). */
#ifndef FLOW_FLOW_H
#define FLOW_FLOW_H

#include <pthread.h>
#include <stdatomic.h>
#include <strata/checksum.h>

#pragma GCC visibility push(hidden)

/* In the order of the record. */
typedef enum count {
    COUNT_MESSAGES,
    COUNT_VERIFIED, /* right, and traced to the last byte */
    COUNT_BROKEN,
    COUNT_MESSAGE_BYTES,
    COUNT_MESSAGE_BYTES_TRACED,
    COUNT_BLOCK_BYTES, /* of collectives */
    COUNT_BLOCK_BYTES_TRACED,
    COUNT_OVERFLOWS, /* halves that the ring no longer held, or that took too long to find */
    COUNTS,
} count_t;

typedef struct flow {
    const strata_callsites_t *callsites;
    const strata_operations_t *operations;
    const strata_datatypes_t *datatypes;
    const strata_piggyback_t *piggyback;
    const strata_checksum_t *checksum;
    bool meddlers; /* a layer below may change data without a movement that is traced */
    _Atomic uint64_t counts[COUNTS];

    /* For all but the ring. `checksum` calls us under a lock of its own, so it is never called
     * under this one. */
    pthread_mutex_t lock;
} flow_t;

extern flow_t flow;

/* Under the lock. */
static inline void flow_count(count_t count, int64_t amount)
{
    uint64_t old = atomic_load_explicit(&flow.counts[count], memory_order_relaxed);
    atomic_store_explicit(&flow.counts[count], old + (uint64_t)amount, memory_order_relaxed);
}

static inline bool can_walk(const strata_type_t *type)
{
    return type != NULL && !type->disputed;
}

/* The layout as JSON, which is valid until the lock is given up or the next call. Its length with
 * the NUL is a multiple of 8. */
const char *shape_of(const strata_type_t *type, size_t *size);

#pragma GCC visibility pop

#endif
