/* The module `model`: its options, and how it joins its providers. */
#include "model.h"
#include "track.h"

enum {
    FEWEST_PHASES = 4,
    MOST_PHASES = 4096,
};

static const strata_option_t model_options[] = {
    {.name = "phases",
     .type = STRATA_OPT_COUNT,
     .fallback = "64",
     .help = "Models to keep for each thread, from 4 to 4096. Beyond that, neighbours are joined.",
     .offset = offsetof(model_config_t, phases)},
    {.name = "slice",
     .type = STRATA_OPT_DURATION,
     .fallback = "100ms",
     .help = "Begin a new model when neither MPI_Pcontrol nor a loop has for this long; 0 never.",
     .offset = offsetof(model_config_t, slice)},
    {.name = "times",
     .type = STRATA_OPT_CHOICE,
     .fallback = "gaussian",
     .help = "The form of a transition's distribution of times.",
     .offset = offsetof(model_config_t, times),
     .choices = "gaussian histogram"},
    {.name = "clusters",
     .type = STRATA_OPT_COUNT,
     .fallback = "0",
     .help = "How many kinds of ranks the program has; 0 learns a threshold instead.",
     .offset = offsetof(model_config_t, clusters)},
    {.name = "least",
     .type = STRATA_OPT_DURATION,
     .fallback = "80ms",
     .help = "Report no anomaly that cost less time than this.",
     .offset = offsetof(model_config_t, least)},
    {0},
};

model_t model;

static strata_status_t join_providers(strata_instance_t *self)
{
    const strata_phases_t *phases = NULL;
    const strata_operations_t *operations = NULL;
    strata_status_t status = strata_paths_subscribe(self, &model.paths);
    if (status == STRATA_OK)
        status = strata_phases_subscribe(self, &phases);
    if (status == STRATA_OK)
        status = strata_operations_subscribe(self, &operations);
    if (status == STRATA_OK)
        status = phases->listen(model_begin_phase);
    if (status == STRATA_OK)
        status = operations->observe(self, &model_observer, NULL);
    return status;
}

static strata_status_t model_open(strata_instance_t *self, const void *options)
{
    model.config = *(const model_config_t *)options;
    if (model.config.phases < FEWEST_PHASES || model.config.phases > MOST_PHASES) {
        strata_status_t status = strata_fail(self, "phases", "from %d to %d phases can be kept",
                                             FEWEST_PHASES, MOST_PHASES);
        strata_hint(self, "a finding names its phase however few are kept");
        return status;
    }
    if (!track_open())
        return strata_fail(self, NULL, "the process has no thread-specific key left");
    meter_open();
    return join_providers(self);
}

STRATA_MODULE(model, .summary = "Find the phase, rank and code where a run turned abnormal.",
              .options = model_options, .config_size = sizeof(model_config_t),
              .needs = "paths phases operations", .order = 15, .record_version = 1,
              .open = model_open, .save = model_save);
