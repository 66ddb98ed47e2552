/* The module `hang`: its options, and how it joins its providers. */
#include "watchdog.h"

#include <strata/chain.h>

enum {
    ACTION_ABORT = 1,
    SHORTEST_MS = 100,
};

typedef struct hang_config {
    uint64_t after;
    int action;
} hang_config_t;

static const strata_option_t hang_options[] = {
    {.name = "after",
     .type = STRATA_OPT_DURATION,
     .fallback = "60s",
     .help = "A job is hung when no rank has completed an MPI operation for this long.",
     .offset = offsetof(hang_config_t, after)},
    {.name = "action",
     .type = STRATA_OPT_CHOICE,
     .fallback = "report",
     .help = "Leave a hung job running, or end it once its records are safe.",
     .offset = offsetof(hang_config_t, action),
     .choices = "report abort"},
    {0},
};

#define HANG_SIGNATURE "hang_t 1"

hang_t hang = {.concurrent = true};

static strata_status_t join_providers(strata_instance_t *self)
{
    strata_status_t status = strata_callsites_subscribe(self, &hang.callsites);
    if (status == STRATA_OK)
        status = strata_stacks_subscribe(self, &hang.stacks);
    if (status == STRATA_OK)
        status = strata_comms_subscribe(self, &hang.comms);
    if (status == STRATA_OK)
        status = strata_operations_subscribe(self, &hang.operations);
    if (status == STRATA_OK)
        status = contexts_open(self);
    if (status == STRATA_OK)
        status = hang.operations->observe(self, &hang_observer, &hang.operation_key);
    return status;
}

static strata_status_t hang_open(strata_instance_t *self, const void *options)
{
    const hang_config_t *config = options;
    uint64_t after_ms = config->after / 1000000;
    if (after_ms < SHORTEST_MS) {
        strata_status_t status = strata_fail(self, "after", "it must be at least 100ms");
        strata_hint(self, "to run without a watchdog, use --with profile");
        return status;
    }
    /* A process has one watchdog: a later `module hang` line only changes its options. */
    const void *first = NULL;
    bool is_first = strata_service_subscribe(self, "hang", HANG_SIGNATURE, &first) != STRATA_OK;
    hang_t *shared = is_first ? &hang : (hang_t *)first;
    shared->after_ms = after_ms;
    shared->ends = config->action == ACTION_ABORT;
    if (!is_first)
        return STRATA_OK;

    if (!threads_open())
        return strata_fail(self, NULL, "the process has no thread-specific key left");
    strata_status_t status = join_providers(self);
    return status == STRATA_OK ? strata_service_publish(self, "hang", HANG_SIGNATURE, &hang)
                               : status;
}

static void hang_save(strata_record_t *record)
{
    if (hang.operations != NULL)
        watch_save(record);
}

STRATA_MODULE(hang, .summary = "Find the rank and the line that a stuck job waits for.",
              .options = hang_options, .config_size = sizeof(hang_config_t),
              .needs = "callsites operations comm paths stacks", .flags = STRATA_MODULE_SEES_ALL,
              .order = 20, .record_version = WAITS_VERSION, .open = hang_open, .save = hang_save,
              .close = watchdog_stop);
