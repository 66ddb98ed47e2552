/* Each thread's way through the graph. Only that thread changes it, and `save` reads it at any
 * moment, so nothing in it is freed: a new thread takes over the walker of one that has ended. */
#ifndef PATHS_WALKER_H
#define PATHS_WALKER_H

#include "shortcut.h"

#pragma GCC visibility push(hidden)

enum {
    PASS_BUCKET_BITS = 10,
};

/* As the section has it. */
typedef enum stance {
    STANCE_AFTER = 0, /* the latest state's call has returned */
    STANCE_INSIDE,
    STANCE_SENDING, /* it has, and the thread is in a send whose state is still to be found */
} stance_t;

/* One thread's use of an edge. */
typedef struct pass {
    struct pass *likely;        /* the one that followed it last time */
    const shortcut_t *shortcut; /* that recognised its target last time */
    const strata_edge_t *edge;
    _Atomic uint64_t count;
    _Atomic uint64_t latest; /* the thread's `calls` at that time */
    uint64_t tick;           /* what it adds to them */

    const strata_state_t *_Atomic to;
    struct pass *next; /* in its bucket */
    struct pass *older;
} pass_t;

typedef struct walker {
    pass_t *_Atomic last;
    _Atomic stance_t stance;
    _Atomic uint64_t calls; /* without polls, whose number is chance */

    pass_t adrift; /* stands for a pass before the first, and for any that did not fit */
    pass_t *_Atomic newest_pass;
    atomic_bool taken;
    struct walker *older;
    pass_t *buckets[1 << PASS_BUCKET_BITS];
    shortcuts_t shortcuts;
} walker_t;

/* Never NULL. Until the thread's first step it is one that all threads share, and nobody saves. */
extern STRATA_THREAD_LOCAL walker_t *walker_mine;

/* What a call's `edge` is if it has been looked for in vain. */
extern const strata_edge_t no_edge;

bool walker_open(void);

/* The first of all walkers. The last is that of the first thread to make a call. */
const walker_t *walker_newest(void);

/* Moves the thread to the call's state, counts the edge, and sets the call's `edge`. It may change
 * walker_mine, and returns it. */
walker_t *walker_step(strata_call_t *call, stance_t stance);

static inline void walker_set_stance(walker_t *walker, stance_t stance)
{
    atomic_store_explicit(&walker->stance, stance, memory_order_release);
}

#pragma GCC visibility pop

#endif
