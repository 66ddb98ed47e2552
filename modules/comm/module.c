/* The provider `comm`: its service, and its place in `operations`. */
#include "hooks.h"
#include "library.h"
#include "registry.h"

library_t library;

static strata_status_t comm_open(strata_instance_t *self, const void *config)
{
    static const strata_comms_t service = {record_observe,     registry_find,   registry_learn,
                                           record_hold,        record_release,  registry_each,
                                           registry_of_window, registry_of_file};
    static const strata_observer_t observer = {.size = sizeof(observer), .hook_for = hook_for};
    (void)config;
    LIBRARY_QUERIES(QUERY_FIND)
    const strata_function_t *past_the_end = strata_stack_routes(0, SIZE_MAX);
    if (past_the_end == NULL)
        return STRATA_ERR_NO_MEMORY;
    library.own_group =
        (__typeof__(library.own_group))past_the_end[strata_function_id("MPI_Comm_group")];

    const strata_operations_t *operations = NULL;
    strata_status_t status = strata_operations_subscribe(self, &operations);
    if (status != STRATA_OK)
        return status;
    operations->identify_by(&service);
    status = operations->observe(self, &observer, NULL);
    if (status != STRATA_OK)
        return status;
    return strata_service_publish(self, "comm", STRATA_COMMS_SIGNATURE, &service);
}

STRATA_MODULE(comm, .summary = "Identify communicators, and translate their ranks to the world's.",
              .needs = "operations", .scope = STRATA_SCOPE_RUN, .flags = STRATA_MODULE_PROVIDER,
              .open = comm_open);
