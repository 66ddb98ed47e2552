/* The module `metrics-counter`: counts the calls that reach it, and prints them in MPI_Finalize. */
#include "modules/metrics_report.h"

#include <inttypes.h>

static strata_instance_t *self;

static void print_count(uint64_t count, const char *name)
{
    printf("  %8" PRIu64 " %s\n", count, name);
}

STRATA_API int MPI_Pcontrol(const int level, ...)
{
    (void)level;
    if (metrics_takes_pcontrol(self))
        metrics_add(METRICS_PCONTROL, 1);
    return MPI_SUCCESS;
}

STRATA_API int MPI_Finalize(void)
{
    metrics_report(self, (metrics_format_t){"MPI call stats:", print_count});
    return PMPI_Finalize();
}

static strata_status_t counter_open(strata_instance_t *instance, const void *config)
{
    (void)config;
    self = instance;
    return STRATA_OK;
}

/* clang-format off */
STRATA_MODULE(metrics-counter, .summary = "Print how often each rank called each function.",
              .open = counter_open);
