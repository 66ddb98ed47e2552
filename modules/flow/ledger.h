/* The messages of which this rank has the arrival or a dispatch, but not yet all. It joins the two
 * halves of each, counts its bytes and forgets it. All needs the lock. */
#ifndef FLOW_LEDGER_H
#define FLOW_LEDGER_H

#include "dispatch.h"

#include <sys/queue.h>

#pragma GCC visibility push(hidden)

struct inquiry;

typedef struct entry {
    uint64_t serial;
    dispatch_t *early; /* with digests and no half */
    dispatch_t *last;

    bool arrived;
    bool right;
    half_t half;             /* the receiver's; it owns the steps */
    struct inquiry *inquiry; /* that learns of each dispatch */

    LIST_ENTRY(entry) bucket;
    TAILQ_ENTRY(entry) age;
} entry_t;

void ledger_add_dispatch(const dispatch_t *dispatch);

/* Notes a message that has arrived. `half` is NULL if it does not count. */
void ledger_add_arrival(uint64_t serial, const half_t *half, bool right);

/* Adds it if it is new. NULL without memory. */
entry_t *ledger_entry(uint64_t serial);

/* Visits the entries of messages that have not arrived, the oldest first. `entry` starts as NULL.
 */
entry_t *ledger_next_awaited(entry_t *entry);

/* A copy that owns its steps. Without memory it has none. */
half_t half_copy(const half_t *half);

#pragma GCC visibility pop

/* The dispatch with the shape and the digests, or NULL. */
static inline const dispatch_t *entry_first(const entry_t *entry)
{
    return entry->early != NULL                                 ? entry->early
           : entry->last != NULL && !entry->last->digests_apart ? entry->last
                                                                : NULL;
}

#endif
