/* Time, for deadlines. */
#ifndef STACKS_CLOCK_H
#define STACKS_CLOCK_H

#include <stdint.h>
#include <time.h>

/* 0 if there is no such clock. */
static inline uint64_t clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_ms(void)
{
    return clock_ns(CLOCK_MONOTONIC) / 1000000U;
}

#endif
