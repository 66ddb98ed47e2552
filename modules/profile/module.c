/* The module `profile`: its options, and how it joins its providers. */
#include "marks.h"
#include "profile.h"
#include "table.h"
#include "ticks.h"

enum {
    CLOCK_CHOICE_AUTO = 0
};

typedef struct profile_config {
    uint64_t phases;
    bool tool_calls;
    int clock;
} profile_config_t;

static const strata_option_t profile_options[] = {
    {.name = "phases",
     .type = STRATA_OPT_COUNT,
     .fallback = "256",
     .help = "Phases to keep apart, at least 2. Later ones are added to the last.",
     .offset = offsetof(profile_config_t, phases)},
    {.name = "tool-calls",
     .type = STRATA_OPT_FLAG,
     .fallback = "on",
     .help = "Also count the calls that a tool above makes for itself.",
     .offset = offsetof(profile_config_t, tool_calls)},
    {.name = "clock",
     .type = STRATA_OPT_CHOICE,
     .fallback = "auto",
     .help = "Time with the cycle counter where its rate is constant, or with CLOCK_MONOTONIC.",
     .offset = offsetof(profile_config_t, clock),
     .choices = "auto monotonic"},
    {0},
};

profile_t profile;

static strata_status_t join_providers(strata_instance_t *self)
{
    strata_status_t status = strata_callsites_subscribe(self, &profile.callsites);
    if (status == STRATA_OK)
        status = strata_phases_subscribe(self, &profile.phases);
    if (status == STRATA_OK)
        status = strata_operations_subscribe(self, &profile.operations);
    if (status == STRATA_OK)
        status = profile.phases->listen(profile_begin_phase);
    if (status == STRATA_OK)
        status = profile.operations->observe(self, &profile_observer, &profile.storage_key);
    return status;
}

static strata_status_t profile_open(strata_instance_t *self, const void *options)
{
    const profile_config_t *config = options;
    if (config->phases < 2) {
        strata_status_t status = strata_fail(self, "phases", "at least 2 phases must be kept");
        strata_hint(self, "with 2, all phases after the first are added together");
        return status;
    }
    if (!table_open())
        return strata_fail(self, NULL, "the process has no thread-specific key left");
    profile.last_phase = config->phases - 1;
    profile.tool_calls = config->tool_calls;
    ticks_open(config->clock == CLOCK_CHOICE_AUTO && ticks_have_cycles());
    return join_providers(self);
}

static void profile_start(void)
{
    ticks_calibrate();
    marks_start();
}

STRATA_MODULE(profile, .summary = "Count the calls, bytes and time of each call site and phase.",
              .options = profile_options, .config_size = sizeof(profile_config_t),
              .needs = "callsites phases operations", .order = 10, .record_version = 2,
              .open = profile_open, .start = profile_start, .save = profile_save);
