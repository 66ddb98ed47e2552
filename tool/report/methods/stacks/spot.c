/* Chooses the thread that matters, and finds what its samples have in common. */
#include "tool/report/methods/stacks/spot.h"

#include "tool/report/methods/stacks/samples.h"

#include <string.h>

typedef struct history {
    const trace_t *traces[STRATA_SAMPLES_KEPT + 1];
    size_t count;
} history_t;

static history_t history_of(const samples_t *samples, uint64_t thread)
{
    history_t history = {0};
    for (size_t i = 0; i < samples->count; i++) {
        const trace_t *trace = sample_trace(&samples->items[i], thread);
        if (trace != NULL && trace->count > 0)
            history.traces[history.count++] = trace;
    }
    return history;
}

static bool is_same_function(const place_t *a, const place_t *b)
{
    return a->function == b->function && (a->function != NULL || a->object == b->object);
}

static size_t common_depth(const history_t *history)
{
    const trace_t *first = history->traces[0];
    size_t depth = first->count;
    for (size_t i = 1; i < history->count; i++) {
        const trace_t *trace = history->traces[i];
        size_t same = 0;
        while (same < depth && same < trace->count &&
               is_same_function(first->frames[same].place, trace->frames[same].place))
            same++;
        depth = same;
    }
    return depth;
}

/* The latest wins a tie. */
static const place_t *commonest_place(const history_t *history, size_t depth)
{
    const place_t *best = NULL;
    size_t most = 0;
    for (size_t i = 0; i < history->count; i++) {
        const place_t *place = history->traces[i]->frames[depth].place;
        size_t votes = 0;
        for (size_t k = 0; k < history->count; k++)
            votes += history->traces[k]->frames[depth].place == place;
        best = votes >= most ? place : best;
        most = votes >= most ? votes : most;
    }
    return best;
}

/* A library that came with the system, such as its BLAS, is the application's only for want of a
 * frame with a line. */
static bool is_installed(const place_t *place)
{
    const char *path = place->object;
    return place->file == NULL &&
           (strncmp(path, "/usr/lib", 8) == 0 || strncmp(path, "/lib", 4) == 0 ||
            strstr(path, "/site-packages/") != NULL);
}

static const place_t *common_place(const history_t *history)
{
    const place_t *found = NULL;
    for (size_t depth = common_depth(history); depth-- > 0;) {
        const place_t *place = commonest_place(history, depth);
        if (place->application && (found == NULL || place->file != NULL))
            found = place;
        if (place->application && !is_installed(place))
            break;
    }
    return found;
}

static spot_t spot_of(const history_t *history)
{
    if (history->count == 0)
        return (spot_t){0};
    spot_t spot = {common_place(history), history->traces[0]->callee, true, true, true};
    for (size_t i = 0; i < history->count; i++) {
        const trace_t *trace = history->traces[i];
        spot.callee = trace->callee == spot.callee ? spot.callee : NULL;
        spot.in_mpi &= trace->in_mpi && spot.callee != NULL;
        spot.asleep &= (trace->flags & STRATA_THREAD_ASLEEP) != 0;
        spot.in_region &= trace->in_region;
    }
    return spot;
}

/* A thread that takes a sample itself, in a signal handler, can at most tell that it slept; and the
 * signal that ends a process may have woken it for the last one. */
static bool always_waits(const history_t *history)
{
    for (size_t i = 0; i < history->count; i++) {
        const trace_t *trace = history->traces[i];
        bool sleeps_on = i > 0 &&
                         ((trace->flags & STRATA_THREAD_ASLEEP) != 0 || i + 1 == history->count) &&
                         trace->callee != NULL && trace->callee == history->traces[i - 1]->callee;
        if ((trace->flags & STRATA_THREAD_WAITING) == 0 && !trace->in_openmp && !sleeps_on)
            return false;
    }
    return true;
}

/* How likely a thread is to hold up one that waits. If all wait, the deepest is the last to have
 * done something. */
static size_t suspicion(const samples_t *samples, const trace_t *trace, const trace_t *waiter)
{
    history_t history = history_of(samples, trace->thread);
    size_t score = trace->in_region == waiter->in_region;
    score = 2 * score + !always_waits(&history);
    score = 2 * score +
            (trace->in_mpi || (trace->flags & STRATA_THREAD_ASLEEP) == 0 || trace->wants_lock);
    score = 2 * score + !trace->in_mpi;
    return (score << 16) + (trace->count & UINT16_MAX);
}

static const trace_t *choose(const samples_t *samples, uint64_t thread)
{
    const sample_t *sample = samples_latest(samples);
    const trace_t *asked = NULL, *end = sample->traces + sample->count;
    for (const trace_t *trace = sample->traces; trace < end; trace++)
        if (thread != 0 ? trace->thread == thread : (trace->flags & STRATA_THREAD_MAIN) != 0)
            asked = trace;
    history_t history = history_of(samples, asked != NULL ? asked->thread : 0);
    /* To wait for a mutex is worth a line in itself, and any thread may hold it. */
    if (asked != NULL &&
        (history.count == 0 || !always_waits(&history) || (asked->wants_lock && !asked->in_openmp)))
        return asked;

    const trace_t *best = NULL, *waiter = asked != NULL ? asked : sample->traces;
    size_t most = 0;
    for (const trace_t *trace = sample->traces; trace < end; trace++) {
        size_t score = trace->is_shown && trace->count > 0 ? suspicion(samples, trace, waiter) : 0;
        best = score > most ? trace : best;
        most = score > most ? score : most;
    }
    return best != NULL ? best : waiter;
}

static spot_t find_spot(const samples_t *samples, uint64_t thread)
{
    history_t history = history_of(samples, choose(samples, thread)->thread);
    return spot_of(&history);
}

bool stacks_spot(const process_t *process, uint64_t thread, spot_t *spot)
{
    static const memo_kind_t kind = {sizeof(spot_t), NULL};
    samples_t samples = samples_read(process);
    if (samples.count == 0 || !samples.steady) {
        *spot = samples.count > 0 ? find_spot(&samples, thread) : (spot_t){0};
        return samples.count > 0;
    }
    /* The answer then depends only on the thread's place. */
    const trace_t *asked = sample_trace(samples_latest(&samples), thread);
    const uint64_t key[] = {thread != 0, asked != NULL ? asked->place : 0};
    bool added;
    spot_t *known =
        commons_memo(process->payload.commons, &kind, samples.memo, key, sizeof(key), &added);
    if (added)
        *known = find_spot(&samples, thread);
    *spot = *known;
    return true;
}

bool stacks_failure(const process_t *process, spot_t *spot)
{
    samples_t samples = samples_read(process);
    const sample_t *sample = samples_latest(&samples);
    history_t history = {0};
    for (size_t i = 0; sample != NULL && i < sample->count; i++)
        if ((sample->traces[i].flags & STRATA_THREAD_FAILED) != 0)
            history = (history_t){{&sample->traces[i]}, 1};
    *spot = spot_of(&history);
    return history.count > 0;
}
