/* A module that changes calls: the layers below get each broadcast twice, with a count of 0. */
#include <strata/operations.h>

static const strata_operations_t *operations;

static int meddle(strata_call_t *call, const strata_link_t *next)
{
    strata_argument_t *count = strata_call_argument(call, STRATA_ROLE_SEND_COUNT);
    strata_argument_t original = operations->describe(call)->send.count;
    *count = 0;
    strata_call_proceed(call, next);
    int error = strata_call_proceed(call, next);
    *count = original;
    return error;
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    bool chosen = function->kind == STRATA_KIND_BCAST && function->mode == STRATA_MODE_BLOCKING;
    return chosen ? meddle : NULL;
}

static strata_status_t meddler_open(strata_instance_t *self, const void *config)
{
    static const strata_observer_t observer = {.size = sizeof(observer), .hook_for = hook_for};
    (void)config;
    strata_status_t status = strata_operations_subscribe(self, &operations);
    return status == STRATA_OK ? operations->observe(self, &observer, NULL) : status;
}

STRATA_MODULE(meddler, .needs = "operations", .open = meddler_open);
