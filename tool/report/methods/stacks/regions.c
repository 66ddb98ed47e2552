/* Puts before each OpenMP worker's frames those that started its region. The process says where
 * that was if it could watch the runtime; otherwise the stacks must leave no doubt. */
#include "tool/report/methods/stacks/samples.h"

#include "tool/report/base/heap.h"
#include "tool/report/symbols/function_name.h"

#include <stdlib.h>
#include <string.h>

enum {
    NESTING_LIMIT = 8
};

/* The frames of a thread that come from its first `depth` recorded ones. */
typedef struct fork {
    const trace_t *trace;
    size_t depth;
    size_t count;
} fork_t;

static fork_t fork_at(const trace_t *trace, uint64_t depth)
{
    fork_t fork = {trace, depth, 0};
    while (fork.count < trace->count && trace->frames[fork.count].raw < depth)
        fork.count++;
    return fork;
}

static bool are_alike(fork_t a, fork_t b)
{
    for (size_t i = 0; a.count == b.count && i < a.count; i++)
        if (a.trace->frames[i].place != b.trace->frames[i].place)
            return false;
    return a.count == b.count;
}

static bool is_fork_function(const char *symbol)
{
    return symbol != NULL &&
           (strncmp(symbol, "GOMP_parallel", 13) == 0 || strncmp(symbol, "__kmpc_fork_", 12) == 0);
}

typedef enum likeness {
    NO_FORK,
    SOME_FORK,
    SAME_HOLDER, /* it is made by the function that holds the worker's region */
    SAME_REGION, /* its master runs that region too */
} likeness_t;

/* `fork` is where a thread enters the runtime. libgomp's frame has no name once the master waits
 * for its team, but a thread's first entry can only be a fork. */
static likeness_t compare(fork_t fork, bool is_first, const trace_t *worker)
{
    const trace_t *trace = fork.trace;
    const char *region = worker->raw[worker->frames[0].raw].symbol;
    const frame_shown_t *caller = &trace->frames[fork.count - 1];
    bool is_fork =
        is_fork_function(trace->raw[fork.depth].symbol) || (is_first && !trace->is_worker);
    bool has_child = fork.count < trace->count;
    if (is_fork && has_child && region != NULL &&
        trace->raw[trace->frames[fork.count].raw].symbol == region)
        return SAME_REGION;
    if ((is_fork || !has_child) && worker->frames[0].is_region &&
        caller->place->function == worker->frames[0].place->function &&
        trace->raw[caller->raw].symbol != region && (is_fork || !caller->is_region))
        return SAME_HOLDER;
    return is_fork ? SOME_FORK : NO_FORK;
}

static fork_t infer_fork(const sample_t *sample, const trace_t *worker)
{
    fork_t best = {0};
    likeness_t likeness = SOME_FORK;
    bool ambiguous = false;
    for (const trace_t *trace = sample->traces; trace < sample->traces + sample->count; trace++) {
        size_t entries = 0;
        for (size_t i = 1; trace != worker && i < trace->raw_count; i++) {
            if (trace->raw[i].kind != STRATA_FRAME_OPENMP || !raw_frame_is_own(&trace->raw[i - 1]))
                continue;
            fork_t fork = fork_at(trace, i);
            likeness_t found = fork.count > 0 ? compare(fork, entries++ == 0, worker) : NO_FORK;
            if (found > likeness || (found == likeness && best.trace == NULL)) {
                best = fork;
                likeness = found;
                ambiguous = false;
            } else if (found == likeness) {
                ambiguous |= !are_alike(best, fork);
            }
        }
    }
    return ambiguous ? (fork_t){0} : best;
}

static fork_t find_fork(const sample_t *sample, const trace_t *worker)
{
    if (!worker->is_worker || worker->count == 0)
        return (fork_t){0};
    for (const trace_t *trace = sample->traces; trace < sample->traces + sample->count; trace++)
        if (trace->place == worker->parent && trace != worker)
            return fork_at(trace, worker->fork_depth);
    return infer_fork(sample, worker);
}

/* Adds the first `count` frames of a thread to `joined`, after those that led to it. */
static void add_context(trace_t *joined, const sample_t *sample, const fork_t *forks, fork_t part,
                        unsigned nesting)
{
    fork_t outer = forks[part.trace - sample->traces];
    if (outer.trace != NULL && nesting < NESTING_LIMIT)
        add_context(joined, sample, forks, outer, nesting + 1);
    for (size_t i = 0; i < part.count; i++)
        HEAP_PUSH(joined->frames, joined->count) = part.trace->frames[i];
}

/* Without debug information, a region of clang's has only a number. */
static void name_regions(trace_t *trace, symbols_t *symbols)
{
    for (size_t i = 1; i < trace->count; i++) {
        place_t place = *trace->frames[i].place;
        if (trace->frames[i].is_region && function_is_region(place.function)) {
            place.function = trace->frames[i - 1].place->function;
            trace->frames[i].place = symbols_intern(symbols, place);
        }
    }
}

void sample_join_regions(sample_t *sample, symbols_t *symbols)
{
    fork_t *forks = heap_zeroed(sample->count * sizeof(*forks));
    trace_t *joined = heap_zeroed(sample->count * sizeof(*joined));
    for (size_t i = 0; i < sample->count; i++)
        forks[i] = find_fork(sample, &sample->traces[i]);
    for (size_t i = 0; i < sample->count; i++)
        add_context(&joined[i], sample, forks, fork_at(&sample->traces[i], UINT64_MAX), 0);
    for (size_t i = 0; i < sample->count; i++) {
        trace_t *trace = &sample->traces[i];
        free(trace->frames);
        trace->frames = joined[i].frames;
        trace->count = joined[i].count;
        name_regions(trace, symbols);
    }
    free(joined);
    free(forks);
}
