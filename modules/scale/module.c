/* The module `scale`: its options, and the head of its section. */
#include "blocks.h"
#include "scale.h"
#include "tallies.h"

enum {
    SIZE_LIMIT = 4
};

typedef struct scale_config {
    strata_counts_t sizes;
    bool branches;
} scale_config_t;

static const strata_option_t scale_options[] = {
    {.name = "size",
     .type = STRATA_OPT_COUNTS,
     .fallback = "",
     .help = "The problem's size, if it differs between the runs; up to 4 numbers.",
     .offset = offsetof(scale_config_t, sizes)},
    {.name = "branches",
     .type = STRATA_OPT_FLAG,
     .fallback = "on",
     .help = "Count the branches of code that was compiled with -fsanitize-coverage=trace-pc.",
     .offset = offsetof(scale_config_t, branches)},
    {0},
};

_Atomic uint32_t scale_firsts;
STRATA_THREAD_LOCAL uintptr_t scale_waiting;

static strata_instance_t *instance;
static const scale_config_t *config;

static strata_status_t scale_open(strata_instance_t *self, const void *options)
{
    instance = self;
    config = options;
    if (config->sizes.count > SIZE_LIMIT)
        return strata_fail(self, "size", "at most %d sizes can be named", SIZE_LIMIT);
    for (size_t i = 0; i < config->sizes.count; i++)
        if (config->sizes.items[i] == 0)
            return strata_fail(self, "size", "a size must be at least 1");
    if (config->branches) {
        if (!blocks_open())
            return strata_fail(self, NULL, "the process has no thread-specific key left");
        coverage_attach(self);
    }
    return calls_open(self);
}

static void scale_start(void)
{
    if (config->branches)
        coverage_attach(instance);
}

static void scale_save(strata_record_t *record)
{
    strata_record_number(record, config->sizes.count);
    for (size_t i = 0; i < config->sizes.count; i++)
        strata_record_number(record, config->sizes.items[i]);
    calls_save_grid(record);
    tallies_save(record);
    blocks_save(record);
}

STRATA_MODULE(scale,
              .summary = "Count calls, bytes and branches, to compare a large run with small ones.",
              .options = scale_options, .config_size = sizeof(scale_config_t),
              .needs = "paths comm operations", .order = 35, .record_version = 1,
              .open = scale_open, .start = scale_start, .save = scale_save);
