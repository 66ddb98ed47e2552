/* A module that hooks a function of libc's, and reports each call as a finding. */
#define STRATA_NO_MPI
#include <strata/hook.h>
#include <strata/module.h>

static strata_function_t original;

static long on_gethostid(void)
{
    strata_finding_t finding = {.size = sizeof(finding),
                                .kind = "anomaly",
                                .blame = STRATA_BLAME_APPLICATION,
                                .message = "the host's ID was asked for"};
    strata_locate((const char *)__builtin_return_address(0) - 1, &finding.where);
    strata_finding_report(&finding);
    return ((long (*)(void))original)();
}

static strata_status_t hooker_open(strata_instance_t *self, const void *config)
{
    (void)self;
    (void)config;
    return strata_hook("gethostid", STRATA_HOOK_IN(STRATA_OWNER_APPLICATION),
                       (strata_function_t)on_gethostid, &original);
}

STRATA_MODULE(hooker, .flags = STRATA_MODULE_REPORTS, .open = hooker_open);
