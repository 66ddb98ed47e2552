/* Goes round a run's pulse files for the monitor, a slice at a time. */
#ifndef TOOL_LAUNCH_LISTENER_H
#define TOOL_LAUNCH_LISTENER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LISTENER_SLICE = 64 /* files */
};

typedef struct pulses {
    /* Of the ranks that wait or stand still; 0 if there are none. In a large job some always do, so
     * there it is of those that have since the last round, until the job is declared hung. */
    uint64_t digest;
    size_t files;
    bool still, declared;
    bool ends, ended;
} pulses_t;

typedef struct listener {
    const char *directory;
    /* Called between two slices, with what has been heard so far. It may be NULL. */
    void (*pause)(const pulses_t *heard, void *context);
    void *context;
    uint64_t *waits; /* of the last round, sorted */
    size_t wait_count;
} listener_t;

pulses_t listener_round(listener_t *listener);

#endif
