/* The thread that notices when the process, its node and its job stand still. */
#ifndef HANG_WATCHDOG_H
#define HANG_WATCHDOG_H

#include "node.h"
#include "picture.h"

#pragma GCC visibility push(hidden)

void watchdog_start(void);

/* The process is done with MPI. */
void watchdog_stop(void);

/* What the watchdog knows. Only it writes, and `save` may read any mixture of old and new. */
typedef struct watch {
    activity_t activity; /* at the last tick */
    uint64_t idle_ms;    /* since the last completion */
    uint64_t steady_ms;  /* since the last call */
    unsigned flags;      /* those of the section */
    uint64_t sampled_state;
    uint64_t pollers;
    neighbours_t neighbours;

    uint64_t episode_count;
    struct {
        uint64_t number;
        uint64_t ms;
    } episodes[WAITS_EPISODES];
    uint64_t episode; /* the number of the latest */
} watch_t;

extern watch_t watch;

void watch_save(strata_record_t *record);

#pragma GCC visibility pop

#endif
