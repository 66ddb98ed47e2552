/* Remembers where live handles came from. Several may be equal: both MPIs give one handle to all
 * requests that are complete from the start, and a thread may be given a handle before the thread
 * that released it has returned. Such entries are told apart by the program's variable, or else
 * taken oldest first. All is thread-safe, and the usual paths are inline. */
#ifndef SWITCH_LEDGER_H
#define SWITCH_LEDGER_H

#include "choices.h"

#pragma GCC visibility push(hidden)

typedef struct links {
    struct links *next;
    struct links *previous;
} links_t;

/* Entries are reused and never freed, so a stale pointer to one is safe to read. */
typedef struct entry {
    links_t links; /* in its bucket's ring */
    handle_t handle;
    const void *variable; /* never read through: it may be gone */
    route_t route;
    union {
        choice_t choice; /* of a window or a file */
        unsigned traits; /* of a request */
    };
    bool claimed; /* by a call that may release the handle; spare entries are too */
} entry_t;

typedef struct ledger {
    atomic_bool busy;
    links_t *spare;
    entry_t *latest[SLOTS]; /* by the place of the variable; only a hint */
    links_t buckets[SLOTS]; /* by handle, oldest first; zero until first used */
} ledger_t;

void ledger_contend(ledger_t *ledger);

/* The entry of that variable, else the handle's oldest, else NULL. It needs the lock. */
entry_t *ledger_search(ledger_t *ledger, handle_t handle, const void *variable, bool claimed_too);

/* Without memory the handle stays unknown, and calls on it select nothing. */
void ledger_add(ledger_t *ledger, handle_t handle, const void *variable, route_t route,
                unsigned choice_or_traits);

/* For calls that leave the handle alive, and may run beside a wait for it. NULL if unknown. */
entry_t *ledger_peek(ledger_t *ledger, handle_t handle, const void *variable);

#pragma GCC visibility pop

static inline void ledger_lock(ledger_t *ledger)
{
    if (strata_unlikely(atomic_exchange_explicit(&ledger->busy, true, memory_order_acquire)))
        ledger_contend(ledger);
}

static inline void ledger_unlock(ledger_t *ledger)
{
    atomic_store_explicit(&ledger->busy, false, memory_order_release);
}

/* Neighbours in an array never share a hint. */
static inline entry_t **ledger_hint(ledger_t *ledger, const void *variable)
{
    return &ledger->latest[(uintptr_t)variable / sizeof(MPI_Request) % SLOTS];
}

/* The next three need the lock. */
static inline entry_t *ledger_claim_by_hint(ledger_t *ledger, handle_t handle, const void *variable)
{
    entry_t *entry = *ledger_hint(ledger, variable);
    if (entry == NULL || entry->variable != variable || entry->handle != handle || entry->claimed)
        return NULL;
    entry->claimed = true;
    return entry;
}

static inline entry_t *ledger_claim_by_search(ledger_t *ledger, handle_t handle,
                                              const void *variable)
{
    entry_t *entry = ledger_search(ledger, handle, variable, false);
    if (entry != NULL)
        entry->claimed = true;
    return entry;
}

static inline void ledger_release(ledger_t *ledger, entry_t *entry, bool gone)
{
    if (!gone) {
        entry->claimed = false;
        return;
    }
    entry->links.next->previous = entry->links.previous;
    entry->links.previous->next = entry->links.next;
    entry->links.next = ledger->spare;
    entry->variable = NULL;
    ledger->spare = &entry->links;
}

/* Takes the handle's entry, or NULL, for a call that may release it. */
static inline entry_t *ledger_claim(ledger_t *ledger, handle_t handle, const void *variable)
{
    ledger_lock(ledger);
    entry_t *entry = ledger_claim_by_hint(ledger, handle, variable);
    if (entry == NULL)
        entry = ledger_claim_by_search(ledger, handle, variable);
    ledger_unlock(ledger);
    return entry;
}

/* Gives it back after that call. */
static inline void ledger_settle(ledger_t *ledger, entry_t *entry, bool gone)
{
    if (entry == NULL)
        return;
    ledger_lock(ledger);
    ledger_release(ledger, entry, gone);
    ledger_unlock(ledger);
}

static inline route_t route_of_entry(const entry_t *entry)
{
    return entry != NULL ? entry->route : route_of(CHOICE_NONE);
}

#endif
