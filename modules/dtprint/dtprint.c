/* The module `dtprint`: prints the layout of each message of MPI_Send and MPI_Isend. */
#include "modules/run_print.h"

#include <strata/offers.h>
#include <strata/operations.h>

static const strata_operations_t *operations;
static PNMPIMOD_Datatype_getReference_t open_iterator;
static PNMPIMOD_Datatype_delReference_t close_iterator;

static int print_send(strata_call_t *call, const strata_link_t *next)
{
    const strata_buffer_t *send = &operations->describe(call)->send;
    PNMPIMOD_Datatype_Parameters_t iterator;
    open_iterator(send->address, (int)send->count, send->type, &iterator);
    flockfile(stdout);
    printf("Sending to %i :\n", send->peer);
    runs_print(&iterator, send->address, false);
    funlockfile(stdout);
    close_iterator(&iterator);
    return strata_call_proceed(call, next);
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    bool wanted =
        strcmp(function->name, "MPI_Send") == 0 || strcmp(function->name, "MPI_Isend") == 0;
    return wanted ? print_send : NULL;
}

static strata_status_t dtprint_open(strata_instance_t *self, const void *config)
{
    static const strata_offers_t offers = {.name = "datatype-print"};
    static const strata_observer_t observer = {.size = sizeof(observer), .hook_for = hook_for};
    (void)config;
    const strata_offers_t *types = strata_offers_find(self, PNMPI_MODULE_DATATYPE);
    if (types == NULL)
        return STRATA_ERR_NOT_FOUND;
    open_iterator =
        (PNMPIMOD_Datatype_getReference_t)strata_offers_service(types, "getDatatypeReference");
    close_iterator =
        (PNMPIMOD_Datatype_delReference_t)strata_offers_service(types, "delDatatypeReference");
    strata_status_t status = strata_operations_subscribe(self, &operations);
    if (status == STRATA_OK)
        status = operations->observe(self, &observer, NULL);
    return status == STRATA_OK ? strata_offers_publish(self, &offers) : status;
}

STRATA_MODULE(dtprint, .summary = "Print the layout of each message that is sent.",
              .needs = "datatype operations", .open = dtprint_open);
