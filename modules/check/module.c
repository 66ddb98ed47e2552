/* The module `check`: how it joins its providers, and the order of its parts. */
#include "local.h"
#include "match.h"

#include <errno.h>
#include <stdlib.h>

typedef struct check_config {
    uint64_t watch;
    const char *suppressions;
} check_config_t;

static const strata_option_t check_options[] = {
    {.name = "watch",
     .type = STRATA_OPT_SIZE,
     .fallback = "16MiB",
     .help = "Notice changes in flight to this many bytes of each send buffer.",
     .offset = offsetof(check_config_t, watch)},
    {.name = "suppressions",
     .type = STRATA_OPT_STRING,
     .fallback = "",
     .help = "A file that names findings, of any module, which the report is to leave out.",
     .offset = offsetof(check_config_t, suppressions)},
    {0},
};

check_t check;

static const char *suppressions = ""; /* a path that holds in any folder */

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
    const check_config_t *options = config;
    if (options->suppressions[0] != '\0' &&
        (suppressions = realpath(options->suppressions, NULL)) == NULL)
        return strata_fail(self, "suppressions", "%s: %s", options->suppressions, strerror(errno));
    strata_status_t status = join_providers(self);
    if (status == STRATA_OK)
        status = places_open(self);
    if (status == STRATA_OK)
        status = local_open(self, options->watch);
    if (status == STRATA_OK)
        status = match_open(self);
    return status;
}

static void check_save(strata_record_t *record)
{
    strata_record_string(record, suppressions);
    strata_record_location(record, lifecycle_init_location());
    margin_save(record);
}

STRATA_MODULE(check, .summary = "Find mistakes in the use of MPI.", .options = check_options,
              .config_size = sizeof(check_config_t),
              .needs = "callsites operations datatype comm piggyback",
              .flags = STRATA_MODULE_REPORTS, .order = 40, .record_version = 1, .open = check_open,
              .save = check_save);
