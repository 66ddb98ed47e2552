/* Measures the cycle counter against CLOCK_MONOTONIC, over time that passes anyway. */
#include "ticks.h"

#include <stdatomic.h>
#include <strata/clock.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

enum {
    CALIBRATION_NS = 2000000, /* a reading is good to some 50 ns */
    READINGS = 4,
};

typedef struct moment {
    uint64_t cycles, nanoseconds;
} moment_t;

bool ticks_are_cycles;
static moment_t opened;
static _Atomic double calibrated;

bool ticks_have_cycles(void)
{
#if defined(__x86_64__)
    const unsigned power_management = 0x80000007, invariant_counter = 1U << 8;
    unsigned a = 0, b = 0, c = 0, d = 0;
    return __get_cpuid(power_management, &a, &b, &c, &d) && (d & invariant_counter);
#elif defined(__aarch64__)
    return true;
#else
    return false;
#endif
}

uint64_t ticks_monotonic(void)
{
    return strata_now_ns();
}

/* The tightest of several readings, as the thread may lose its core in the middle of one. */
static moment_t read_both(void)
{
    moment_t best = {0, 0};
    uint64_t tightest = UINT64_MAX;
    for (int i = 0; i < READINGS; i++) {
        uint64_t before = ticks_cycles(), nanoseconds = ticks_monotonic();
        uint64_t width = ticks_cycles() - before;
        if (width < tightest) {
            tightest = width;
            best = (moment_t){before + width / 2, nanoseconds};
        }
    }
    return best;
}

void ticks_open(bool cycles)
{
    ticks_are_cycles = cycles;
    if (cycles)
        opened = read_both();
    else
        calibrated = 1;
}

double ticks_nanoseconds_each(void)
{
    double known = calibrated;
    if (known > 0)
        return known;
    moment_t now = read_both();
    if (now.cycles <= opened.cycles)
        return 0;
    return (double)(now.nanoseconds - opened.nanoseconds) / (double)(now.cycles - opened.cycles);
}

void ticks_calibrate(void)
{
    if (ticks_are_cycles && ticks_monotonic() - opened.nanoseconds >= CALIBRATION_NS)
        calibrated = ticks_nanoseconds_each();
}
