/* Clocks as numbers. Safe in a signal handler. */
#ifndef STRATA_CLOCK_H
#define STRATA_CLOCK_H

#include <stdint.h>
#include <time.h>

/* 0 if there is no such clock. */
static inline uint64_t strata_clock_ns(clockid_t clock)
{
    struct timespec now = {0, 0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

static inline uint64_t strata_clock_ms(clockid_t clock)
{
    return strata_clock_ns(clock) / 1000000U;
}

/* For spans and deadlines. */
static inline uint64_t strata_now_ns(void)
{
    return strata_clock_ns(CLOCK_MONOTONIC);
}

static inline uint64_t strata_now_ms(void)
{
    return strata_clock_ms(CLOCK_MONOTONIC);
}

#endif
