/* Adds to a ledger, and searches it by handle. */
#include "ledger.h"

#include <sched.h>
#include <stdlib.h>

enum {
    /* Among equal handles. Without a limit, an array of copies would take quadratic time. */
    SEARCH_DEPTH = 128
};

STRATA_COLD void ledger_contend(ledger_t *ledger)
{
    while (atomic_exchange_explicit(&ledger->busy, true, memory_order_acquire))
        sched_yield();
}

entry_t *ledger_search(ledger_t *ledger, handle_t handle, const void *variable, bool claimed_too)
{
    links_t *bucket = &ledger->buckets[slot_of(handle)];
    entry_t *oldest = NULL;
    int left = SEARCH_DEPTH;
    for (links_t *links = bucket->next; links != NULL && links != bucket; links = links->next) {
        entry_t *entry = (entry_t *)links;
        if (entry->handle != handle || (entry->claimed && !claimed_too))
            continue;
        if (variable == NULL || entry->variable == variable)
            return entry;
        oldest = oldest != NULL ? oldest : entry;
        if (--left == 0)
            break;
    }
    return oldest;
}

static inline void insert(ledger_t *ledger, entry_t *entry)
{
    links_t *bucket = &ledger->buckets[slot_of(entry->handle)];
    links_t *last = bucket->previous != NULL ? bucket->previous : bucket;
    entry->links = (links_t){bucket, last};
    last->next = bucket->previous = &entry->links;
    *ledger_hint(ledger, entry->variable) = entry;
}

static STRATA_COLD void add_new(ledger_t *ledger, handle_t handle, const void *variable,
                                route_t route, unsigned traits)
{
    entry_t *entry = malloc(sizeof(*entry));
    if (entry == NULL)
        return;
    *entry = (entry_t){.handle = handle, .variable = variable, .route = route, .traits = traits};
    ledger_lock(ledger);
    insert(ledger, entry);
    ledger_unlock(ledger);
}

void ledger_add(ledger_t *ledger, handle_t handle, const void *variable, route_t route,
                unsigned choice_or_traits)
{
    ledger_lock(ledger);
    entry_t *entry = (entry_t *)ledger->spare;
    if (strata_unlikely(entry == NULL)) {
        ledger_unlock(ledger);
        add_new(ledger, handle, variable, route, choice_or_traits);
        return;
    }
    ledger->spare = entry->links.next;
    entry->handle = handle;
    entry->variable = variable;
    entry->route = route;
    entry->traits = choice_or_traits;
    entry->claimed = false;
    insert(ledger, entry);
    ledger_unlock(ledger);
}

entry_t *ledger_peek(ledger_t *ledger, handle_t handle, const void *variable)
{
    ledger_lock(ledger);
    entry_t *entry = variable != NULL ? *ledger_hint(ledger, variable) : NULL;
    if (entry == NULL || entry->variable != variable || entry->handle != handle)
        entry = ledger_search(ledger, handle, variable, false);
    if (entry == NULL)
        entry = ledger_search(ledger, handle, variable, true);
    ledger_unlock(ledger);
    return entry;
}
