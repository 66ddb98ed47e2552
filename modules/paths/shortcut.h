/* Tells the state of a call by comparing a few words of the stack with those of earlier calls. */
#ifndef PATHS_SHORTCUT_H
#define PATHS_SHORTCUT_H

#include "graph.h"
#include "stack.h"

#pragma GCC visibility push(hidden)

enum {
    SHORTCUT_BUCKET_BITS = 10,
};

typedef struct shortcut {
    const uintptr_t *base;
    const strata_signature_t *function;
    const strata_state_t *state; /* NULL if it did not fit */
    struct shortcut *next;       /* in its bucket */
    const witness_t *end;
    witness_t witnesses[];
} shortcut_t;

/* One thread's. All zero is empty. */
typedef struct shortcuts {
    shortcut_t *buckets[1 << SHORTCUT_BUCKET_BITS];
    size_t bytes;
    uint32_t wasted;       /* slow walks that gave no shortcut */
    uint8_t *attempts;     /* by the state's number */
    shortcut_t **overflow; /* likewise: those for which their bucket had no room; or NULL */
    struct scratch *scratch;
} shortcuts_t;

/* It holds for no call. */
extern const shortcut_t no_shortcut;

void shortcuts_open(const strata_callsites_t *callsites);

/* The call's state, or NULL if that does not fit, and the shortcut that led to it or no_shortcut.
 * `base` is the frame address of a running function. */
const strata_state_t *shortcuts_find(shortcuts_t *shortcuts, const strata_call_t *call,
                                     const uintptr_t *base, const shortcut_t **taken);

void shortcuts_clear(shortcuts_t *shortcuts);

static inline __attribute__((always_inline, no_sanitize_address)) bool
shortcut_holds(const shortcut_t *shortcut, const strata_call_t *call, const uintptr_t *base)
{
    if (shortcut->base != base || shortcut->function != call->function)
        return false;
    const witness_t *witness = shortcut->witnesses, *end = shortcut->end;
    do {
        if (strata_unlikely(*witness->word != witness->value))
            return false;
    } while (++witness != end);
    return true;
}

#pragma GCC visibility pop

#endif
