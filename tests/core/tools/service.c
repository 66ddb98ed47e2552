/* A module that publishes a service or, with SIGNATURE, one that subscribes to it. */
#define STRATA_NO_MPI
#include <stdio.h>
#include <strata/module.h>

#ifndef SIGNATURE

static const strata_option_t options[] = {
    {.name = "value", .type = STRATA_OPT_COUNT, .fallback = "42", .help = "What to offer."},
    {0},
};

static strata_status_t offer_open(strata_instance_t *self, const void *config)
{
    if (*(const uint64_t *)config == 13) {
        strata_fail(self, "value", "13 is unlucky");
        strata_hint(self, "try 14");
        return STRATA_ERR_FAILED;
    }
    return strata_service_publish(self, "answer", "uint64_t", config);
}

STRATA_MODULE(offer, .options = options, .config_size = sizeof(uint64_t), .open = offer_open);

#else

static const void *answer;

static strata_status_t ask_open(strata_instance_t *self, const void *config)
{
    (void)config;
    return strata_service_subscribe(self, "answer", SIGNATURE, &answer);
}

static void ask_start(void)
{
    printf("rank %d of %d was told %d\n", strata_world_rank(), strata_world_size(),
           (int)*(const uint64_t *)answer);
}

static void ask_close(void)
{
    printf("closed\n");
}

STRATA_MODULE(ask, .needs = NEEDS, .open = ask_open, .start = ask_start, .close = ask_close);

#endif
