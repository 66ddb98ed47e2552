/* A module that fails every call while the variable REFUSE is set, so that one job can make many
 * mistakes which would end it. */
#include <stdlib.h>
#include <strata/operations.h>

static int refuse(strata_call_t *call, const strata_link_t *next)
{
    return getenv("REFUSE") != NULL ? MPI_ERR_OTHER : strata_call_proceed(call, next);
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    (void)function;
    return refuse;
}

static strata_status_t refuser_open(strata_instance_t *self, const void *config)
{
    (void)config;
    const strata_observer_t observer = {.size = sizeof(observer), .hook_for = hook_for};
    const strata_operations_t *operations;
    strata_status_t status = strata_operations_subscribe(self, &operations);
    return status == STRATA_OK ? operations->observe(self, &observer, NULL) : status;
}

STRATA_MODULE(refuser, .needs = "operations", .order = 41, .open = refuser_open);
