/* Tells how a thread spent its time off the core.
 *
 * The kernel's figures cost system calls, so they are read only at the end of a stretch that finds
 * the last reading older than `meter_pause`. Thus every longer stretch ends with a reading, and
 * begins within that pause of the one before. */
#ifndef MODEL_METER_H
#define MODEL_METER_H

#include <strata/base.h>
#include <strata/clock.h>
#include <time.h>

typedef struct spent {
    uint64_t lost;  /* ready to run, while something else had the core */
    uint64_t slept; /* not ready to run */
    uint64_t naps;  /* how often it gave up the core to sleep */
    uint64_t files; /* the most that the blocks which it read or wrote can explain */
} spent_t;

typedef struct account {
    uint64_t at, cpu, queued, naps, blocks;
} account_t;

typedef struct meter {
    uint64_t read_at;
    account_t last;
    uint64_t credit;    /* run-queue delay that fell in the middle of the last reading */
    uint64_t others_at; /* when `others` was read */
    uint64_t others;    /* CPU time of the process's other threads */
    clockid_t clock;
    int schedstat; /* or -1 */
    uint64_t inode;
} meter_t;

extern uint64_t meter_origin __attribute__((visibility("hidden")));
extern uint64_t meter_pause __attribute__((visibility("hidden")));

void meter_open(void);

/* The wall clock at moment 0. */
uint64_t meter_epoch(void);

/* Both on the meter's own thread. */
void meter_start(meter_t *meter);
void meter_stop(meter_t *meter);

/* For the stretch of this length that ends now. */
spent_t meter_read(meter_t *meter, uint64_t now, uint64_t length);

/* The same on any thread, and in a signal handler. It changes nothing. */
spent_t meter_peek(const meter_t *meter, uint64_t now, uint64_t length);

/* The CPU time that other threads have used since this was last asked. */
uint64_t meter_others(meter_t *meter, uint64_t now);

static inline uint64_t meter_now(void)
{
    return strata_now_ns() - meter_origin;
}

static inline bool meter_is_due(const meter_t *meter, uint64_t now)
{
    return strata_unlikely(now - meter->read_at > meter_pause);
}

static inline uint64_t surplus(uint64_t more, uint64_t less)
{
    return more > less ? more - less : 0;
}

#endif
