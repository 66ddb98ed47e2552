/* The provider `paths`: its hooks and its service.
 *
 * A reply waits for all that runs between a receive's return and the next send's entry into the
 * library. So a receive's state is found before the call, and a small send's after it. */
#include "save.h"
#include "walker.h"

#include <strata/chain.h>

enum {
    SMALL_COUNT = 64, /* a message of so many elements seldom waits for its receiver */
    STATE_LIMIT = 1 << 20,
};

typedef struct paths_config {
    uint64_t states;
} paths_config_t;

static const strata_option_t paths_options[] = {
    {.name = "states",
     .type = STRATA_OPT_COUNT,
     .fallback = "16384",
     .help = "Call paths to keep apart. Calls on further ones are left out.",
     .offset = offsetof(paths_config_t, states)},
    {0},
};

/* The signatures of our own instance of `operations` lie between these. */
static uintptr_t first_signature = UINTPTR_MAX, last_signature;

static int step_before(strata_call_t *call, const strata_link_t *next)
{
    walker_t *walker = walker_mine;
    if (strata_likely(call->edge == NULL))
        walker = walker_step(call, STANCE_INSIDE);
    else
        walker_set_stance(walker, STANCE_INSIDE);
    int error = strata_call_proceed(call, next);
    walker_set_stance(walker, STANCE_AFTER);
    return error;
}

static inline __attribute__((always_inline)) int step_after(strata_call_t *call,
                                                            const strata_link_t *next)
{
    if (strata_unlikely(call->edge != NULL))
        return step_before(call, next);
    walker_set_stance(walker_mine, STANCE_SENDING);
    int error = strata_call_proceed(call, next);
    if (strata_likely(atomic_load_explicit(&walker_mine->stance, memory_order_relaxed) !=
                          STANCE_INSIDE &&
                      call->edge == NULL))
        walker_step(call, STANCE_AFTER);
    else
        walker_set_stance(walker_mine, STANCE_AFTER);
    return error;
}

/* The count is the second argument of every blocking send. */
static int step_by_size(strata_call_t *call, const strata_link_t *next)
{
    if (strata_likely(call->arguments[1] <= SMALL_COUNT))
        return step_after(call, next);
    return step_before(call, next);
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    if ((uintptr_t)function < first_signature)
        first_signature = (uintptr_t)function;
    if ((uintptr_t)function > last_signature)
        last_signature = (uintptr_t)function;
    if (!strata_communicates(function))
        return NULL;
    if (function->kind != STRATA_KIND_SEND)
        return step_before;
    if (function->mode != STRATA_MODE_BLOCKING)
        return step_after;
    return function->traits & STRATA_TRAIT_SYNCHRONOUS ? step_before : step_by_size;
}

/* A module beyond another tool has a call object of its own for what our hook has seen, and gets
 * that tool's own calls as well. */
static STRATA_COLD void step_early(strata_call_t *call)
{
    const walker_t *walker = walker_mine;
    uintptr_t signature = (uintptr_t)call->function;
    stance_t stance = walker->stance;
    if (stance == STANCE_AFTER || (signature >= first_signature && signature <= last_signature))
        walker_step(call, stance == STANCE_SENDING ? STANCE_INSIDE : STANCE_AFTER);
    else if (strata_caller.function != call->function->id)
        call->edge = &no_edge;
    else if (stance == STANCE_SENDING)
        walker_step(call, STANCE_INSIDE);
    else
        call->edge = walker->last->edge != NULL ? walker->last->edge : &no_edge;
}

static const strata_edge_t *step(const strata_call_t *call)
{
    if (call->edge == NULL && strata_communicates(call->function))
        step_early((strata_call_t *)call);
    return call->edge != &no_edge ? call->edge : NULL;
}

static strata_status_t paths_open(strata_instance_t *self, const void *options)
{
    static const strata_paths_t service = {strata_communicates, step};
    static const strata_observer_t observer = {.size = sizeof(observer), .hook_for = hook_for};
    const paths_config_t *config = options;
    const strata_callsites_t *callsites;
    const strata_operations_t *operations;
    if (config->states == 0 || config->states > STATE_LIMIT)
        return strata_fail(self, "states", "the number of states must be from 1 to %d",
                           STATE_LIMIT);
    strata_status_t status = strata_callsites_subscribe(self, &callsites);
    if (status == STRATA_OK)
        status = strata_operations_subscribe(self, &operations);
    if (status != STRATA_OK)
        return status;
    if (!graph_open((uint32_t)config->states, callsites))
        return strata_fail(self, NULL, "out of memory");
    if (!walker_open())
        return strata_fail(self, NULL, "the process has no thread-specific key left");
    shortcuts_open(callsites);
    status = operations->observe(self, &observer, NULL);
    if (status != STRATA_OK)
        return status;
    return strata_service_publish(self, "paths", STRATA_PATHS_SIGNATURE, &service);
}

STRATA_MODULE(paths, .summary = "Keep the graph of call paths that each process goes through.",
              .options = paths_options, .config_size = sizeof(paths_config_t),
              .needs = "callsites operations", .scope = STRATA_SCOPE_PROCESS,
              .flags = STRATA_MODULE_PROVIDER, .order = 12, .record_version = 1, .open = paths_open,
              .save = paths_save);
