/* The cheapest clock that runs at a constant rate. Ticks become nanoseconds only in a record. */
#ifndef PROFILE_TICKS_H
#define PROFILE_TICKS_H

#include <strata/base.h>

/* Whether this machine's cycle counter will do. */
bool ticks_have_cycles(void);

/* Call it first. */
void ticks_open(bool cycles);

/* Fixes the length of a tick if enough time has passed, so that equal ticks give equal records. */
void ticks_calibrate(void);

/* Safe in a signal handler, like the three below. */
double ticks_nanoseconds_each(void);

uint64_t ticks_monotonic(void);

static inline uint64_t ticks_cycles(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t cycles;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(cycles));
    return cycles;
#else
    return 0;
#endif
}

extern bool ticks_are_cycles __attribute__((visibility("hidden")));

static inline uint64_t ticks_now(void)
{
    return strata_likely(ticks_are_cycles) ? ticks_cycles() : ticks_monotonic();
}

#endif
