/* The checks of one-sided communication: what they know of a window, and their parts. */
#ifndef CHECK_WINDOW_H
#define CHECK_WINDOW_H

#include "conflict.h"
#include "local.h"
#include "match_table.h"
#include "region.h"

#include <pthread.h>

#pragma GCC visibility push(hidden)

typedef struct extent {
    int64_t size, unit;
} extent_t;

/* An access or exposure epoch for a group. */
typedef struct group_epoch {
    place_t opened; /* no function while it is closed */
    int *ranks;     /* sorted; NULL if they are not known */
    int count;
} group_epoch_t;

enum {
    UNLOCKED = 0,
    LOCKED_SHARED,
    LOCKED_EXCLUSIVE,
};

typedef struct attachment {
    uintptr_t low, high;
    bool detached;
} attachment_t;

/* It is reused and never freed, so its lock may be taken at any time. */
typedef struct window {
    pthread_mutex_t lock;
    struct window *next; /* in the order of creation, or among the spare ones */
    MPI_Win handle;
    const strata_comm_t *comm;
    place_t made;

    /* exposure.c */
    bool dynamic;
    uintptr_t base;                  /* 0 if it is dynamic */
    uintptr_t stack_low, stack_high; /* of the stack that holds it */
    attachment_t *attachments;
    size_t attachment_count;
    bool attachments_lost;

    /* exchange.c */
    extent_t own, *extents; /* of each rank; NULL if all are equal, or not `extents_known` */
    bool extents_known;
    struct channel *channel; /* or NULL, on all members alike */

    /* epoch.c */
    uint32_t fences;
    bool fenced;          /* the last fence may have opened an epoch */
    place_t fence_access; /* the first since then */
    group_epoch_t started, posted;
    bool locked_all;
    _Atomic bool locked_nobody; /* MPI_PROC_NULL has been locked, which opens an empty epoch */
    match_table_t locks;        /* those that it holds, by target plus one */
    place_t locked;             /* the latest */

    /* access.c */
    uint64_t clock;
    accesses_t open; /* not complete at their targets */
    size_t open_reads;
    struct transit *transits; /* not complete at the origin */
} window_t;

/* window.c */
strata_call_hook_t window_hook_for(const strata_signature_t *function);
window_t *window_find(MPI_Win handle);

/* Collective over the members of each window that is left. */
void windows_settle(void);

/* exposure.c: the memory that a window exposes. */
void exposure_open(void);
void exposure_begin(window_t *window, uintptr_t base);
void exposure_check(window_t *window, const strata_call_t *call);
void exposure_unwatch(window_t *window);
void exposure_end(window_t *window);
strata_call_hook_t exposure_hook_for(const strata_signature_t *function);

/* With the lock: whether the bytes are attached, or with `ever`, may once have been. */
bool exposure_covers(const window_t *window, uintptr_t low, uintptr_t high, bool ever);

/* epoch.c. The last two need the lock. */
strata_call_hook_t epoch_hook_for(const strata_signature_t *function);
bool epoch_admits(window_t *window, const strata_call_t *call, int target);
void epoch_check_closed(window_t *window, const strata_call_t *call);

static inline bool epoch_is_passive(const window_t *window)
{
    return window->locked_all || window->locks.count > 0;
}

static inline int epoch_lock_on(const window_t *window, int target)
{
    return (int)(intptr_t)match_table_get(&window->locks, (uint64_t)target + 1);
}

/* target.c: checks a one-sided call whose origin buffers are sound. */
bool target_check(const strata_call_t *call, const strata_description_t *description,
                  region_t *read, region_t *written);

/* access.c. All but the first need the lock. */
strata_status_t accesses_open(strata_instance_t *self);
void accesses_note(window_t *window, const strata_call_t *call,
                   const strata_description_t *description, region_t *target);

/* In a fence's epoch, an origin buffer within the origin's own window is an access to that. */
void accesses_note_origin(window_t *window, const strata_call_t *call,
                          const strata_description_t *description, region_t *buffer, bool writes);

/* Before a synchronisation completes the operations for one rank, or for all if it is negative. */
void accesses_complete_locally(window_t *window, const strata_call_t *call, int target);

/* Then this takes out those that it completes at their targets, sorted by target. */
accesses_t accesses_take(window_t *window, int target);

void accesses_drop(window_t *window);

/* fetch.c: watches the buffer of an MPI_Get that has just gone down. NULL if it does not. */
typedef struct fetch fetch_t;

fetch_t *fetch_begin(const strata_operation_t *operation);
void fetch_note_synchronising(fetch_t *fetch);
void fetch_end(fetch_t *fetch, const strata_operation_t *operation, const strata_call_t *call);

/* exchange.c: takes each origin's accesses to their target. The first two are collective. The
 * others need the lock, and the last gives it up while it waits. */
void exchange_open(window_t *window);
void exchange_close(window_t *window);
void exchange_send_fenced(window_t *window, const accesses_t *accesses);
void exchange_send_started(window_t *window, const accesses_t *accesses);
void exchange_keep_own(window_t *window, const access_t *access);
void exchange_keep_passive(window_t *window, const accesses_t *accesses);
void exchange_after_fence(window_t *window);
void exchange_after_wait(window_t *window);

#pragma GCC visibility pop

#endif
