/* A module that checks each call's path against glibc's backtrace, and prints its totals at exit.
 * AUDIT_EARLY makes it ask before the call. */
#include <execinfo.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <strata/callsites.h>
#include <strata/chain.h>
#include <strata/paths.h>

enum {
    DEPTH = 4096,
    KEPT = 1000, /* a path has at least this many frames of a deeper stack */
};

static const strata_paths_t *paths;
static const strata_callsites_t *sites;
static atomic_ulong calls, wrong, lost;
static _Atomic uint32_t states;
static _Thread_local const strata_state_t *previous;
static bool early;

static bool is_true_path(const strata_path_frame_t *frame)
{
    void *addresses[DEPTH];
    int count = backtrace(addresses, DEPTH), first = 0;
    while (first < count && addresses[first] != strata_caller.address)
        first++;
    for (int i = first; i < count; i++) {
        const strata_site_t *site = sites->at(addresses[i]);
        if (site == NULL)
            continue;
        if (frame == NULL)
            return i == count - 1 || i >= KEPT; /* _start is left out */
        if (frame->location.object != site->location.object ||
            frame->location.offset != site->location.offset)
            return false;
        frame = frame->caller;
    }
    return first < count && frame == NULL;
}

static int audit(strata_call_t *call, const strata_link_t *next)
{
    const strata_edge_t *before = early ? paths->step(call) : NULL;
    int error = strata_call_proceed(call, next);
    const strata_edge_t *edge = paths->step(call);
    calls++;
    if (edge == NULL) {
        lost++;
        return error;
    }
    wrong += (early && before != edge) || edge->to->function->id != call->function->id ||
             (lost == 0 && edge->from != previous) || !is_true_path(edge->to->path);
    previous = edge->to;
    for (uint32_t most = states; most < edge->to->number;)
        atomic_compare_exchange_weak(&states, &most, edge->to->number);
    return error;
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    return paths->is_state(function) ? audit : NULL;
}

static strata_status_t auditor_open(strata_instance_t *self, const void *config)
{
    static const strata_observer_t observer = {.size = sizeof(observer), .hook_for = hook_for};
    const strata_operations_t *operations;
    (void)config;
    early = getenv("AUDIT_EARLY") != NULL;
    if (strata_paths_subscribe(self, &paths) != STRATA_OK ||
        strata_callsites_subscribe(self, &sites) != STRATA_OK ||
        strata_operations_subscribe(self, &operations) != STRATA_OK)
        return STRATA_ERR_NOT_FOUND;
    return operations->observe(self, &observer, NULL);
}

static void auditor_close(void)
{
    if (calls > 0)
        printf("audited calls=%lu wrong=%lu lost=%lu states=%u\n", calls, wrong, lost, states);
}

STRATA_MODULE(auditor, .needs = "paths callsites operations", .open = auditor_open,
              .close = auditor_close);
