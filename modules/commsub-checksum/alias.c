/* The module `commsub-checksum`: PnMPI's name for `checksum`, which it brings into the chain. */
#include <strata/offers.h>

static const strata_option_t options[] = {
    {.name = "verbose",
     .type = STRATA_OPT_REAL,
     .fallback = "0",
     .help = "Has no effect: mismatches are findings in the report."},
    {0},
};

static strata_status_t alias_open(strata_instance_t *self, const void *config)
{
    static const strata_offers_t offers = {.name = "communication-tracker:checksum"};
    (void)config;
    return strata_offers_publish(self, &offers);
}

/* clang-format off */
STRATA_MODULE(commsub-checksum, .summary = "PnMPI's name for the module `checksum`.",
              .options = options, .config_size = sizeof(double), .needs = "checksum",
              .open = alias_open);
