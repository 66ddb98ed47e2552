/* The module `check`: how it joins its providers, and the order of its parts. */
#include "check.h"
#include "match.h"

check_t check;

static strata_status_t join_providers(strata_instance_t *self)
{
    strata_status_t status = strata_callsites_subscribe(self, &check.callsites);
    if (status == STRATA_OK)
        status = strata_operations_subscribe(self, &check.operations);
    if (status == STRATA_OK)
        status = strata_datatypes_subscribe(self, &check.datatypes);
    if (status == STRATA_OK)
        status = strata_comms_subscribe(self, &check.comms);
    if (status == STRATA_OK)
        status = strata_piggyback_subscribe(self, &check.piggyback);
    return status;
}

static strata_status_t check_open(strata_instance_t *self, const void *config)
{
    (void)config;
    strata_status_t status = join_providers(self);
    if (status == STRATA_OK)
        status = places_open(self);
    if (status == STRATA_OK)
        status = match_open(self);
    return status;
}

STRATA_MODULE(check, .summary = "Find mistakes in the use of MPI.",
              .needs = "callsites operations datatype comm piggyback",
              .flags = STRATA_MODULE_REPORTS, .order = 40, .open = check_open);
