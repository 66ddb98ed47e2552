/* Faults that cost time: on the calling thread, or on threads of their own. */
#include "inject.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <strata/clock.h>
#include <string.h>
#include <time.h>

#define SECOND UINT64_C(1000000000)
#define NEVER UINT64_MAX

enum {
    STEPS_PER_LOOK = 2000, /* at the clock */
    LINE = 64,
    LINES_PER_STEP = 67, /* past the page, so that no prefetcher follows */
};

static uint64_t deadline(uint64_t duration)
{
    uint64_t end = strata_now_ns() + duration;
    return end >= duration ? end : NEVER;
}

static void compute_until(uint64_t end)
{
    volatile uint64_t value = 1;
    while (strata_now_ns() < end)
        for (int i = 0; i < STEPS_PER_LOOK; i++)
            value = value * 6364136223846793005U + 1;
}

static void sleep_until(uint64_t end)
{
    const struct timespec time = {(time_t)(end / SECOND), (long)(end % SECOND)};
    while (strata_now_ns() < end)
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
}

static void stay_until(uint64_t end)
{
    if (inject.config->busy)
        compute_until(end);
    else
        sleep_until(end);
}

void burden_delay(void)
{
    stay_until(deadline(inject.config->duration));
}

void burden_loop(void)
{
    stay_until(NEVER);
}

static void sweep_until(uint64_t end)
{
    size_t lines = inject.config->size / LINE + 1, line = 0;
    volatile unsigned char *memory = calloc(lines, LINE);
    if (memory == NULL)
        strata_warn(inject.self, "there is no memory for the thread to sweep");
    while (memory != NULL && strata_now_ns() < end)
        for (int i = 0; i < STEPS_PER_LOOK; i++) {
            memory[line * LINE]++;
            line += LINES_PER_STEP;
            if (line >= lines)
                line = (line + 1) % LINES_PER_STEP % lines;
        }
    free((void *)memory);
}

static void *burden(void *argument)
{
    uint64_t end = inject.config->duration != 0 ? deadline(inject.config->duration) : NEVER;
    if (inject.config->fault == FAULT_MEMORY)
        sweep_until(end);
    else
        compute_until(end);
    return argument;
}

/* They inherit the caller's processors, and take none of the program's signals. */
void burden_threads(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = 0;
    for (uint64_t i = 0; i < inject.config->threads && error == 0; i++) {
        pthread_t thread;
        error = pthread_create(&thread, NULL, burden, NULL);
        if (error == 0)
            pthread_detach(thread);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error != 0)
        strata_warn(inject.self, "cannot start a thread: %s", strerror(error));
}
