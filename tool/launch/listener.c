/* Sums up the pulses, so that the monitor need not read the run to know that nothing is amiss. */
#include "tool/launch/listener.h"

#include "record/pulse.h"
#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <strata/hash.h>

typedef struct round {
    const listener_t *listener;
    pulses_t pulses;
    uint64_t lasting; /* the digest of those that waited in the last round too */
    uint64_t *waits;
    size_t wait_count;
} round_t;

static int by_value(const void *a, const void *b)
{
    return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void hear(const pulse_t *pulse, void *context)
{
    round_t *round = context;
    pulses_t *pulses = &round->pulses;
    pulses->still |= (pulse->flags & PULSE_STILL) != 0;
    pulses->declared |= (pulse->flags & PULSE_DECLARED) != 0;
    pulses->ends |= (pulse->flags & PULSE_ENDS) != 0;
    pulses->ended |= (pulse->flags & PULSE_ENDED) != 0;
    if (!(pulse->flags & (PULSE_WAITING | PULSE_STILL)))
        return;
    uint64_t wait = strata_mix(strata_mix(pulse->job ^ pulse->rank, pulse->pid), pulse->moves);
    uint64_t digest = strata_mix(strata_mix(wait, pulse->flags), pulse->sampled);
    const listener_t *listener = round->listener;
    pulses->digest += digest;
    if (listener->wait_count > 0 &&
        bsearch(&wait, listener->waits, listener->wait_count, sizeof(wait), by_value) != NULL)
        round->lasting += digest;
    HEAP_PUSH(round->waits, round->wait_count) = wait;
}

static bool hear_node(int folder, const char *name, void *context)
{
    round_t *round = context;
    if (round->listener->pause != NULL && round->pulses.files > 0 &&
        round->pulses.files % LISTENER_SLICE == 0)
        round->listener->pause(&round->pulses, round->listener->context);
    round->pulses.files++;
    int fd = pulse_open(folder, name, O_RDONLY);
    if (fd >= 0) {
        pulse_each(fd, hear, round);
        close(fd);
    }
    return true;
}

pulses_t listener_round(listener_t *listener)
{
    round_t round = {.listener = listener};
    pulse_each_file(listener->directory, &(off_t){0}, hear_node, &round);
    heap_sort(round.waits, round.wait_count, sizeof(uint64_t), by_value);
    free(listener->waits);
    listener->waits = round.waits;
    listener->wait_count = round.wait_count;
    if (round.pulses.files > LISTENER_SLICE && !round.pulses.declared)
        round.pulses.digest = round.lasting;
    return round.pulses;
}
