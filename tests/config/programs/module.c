/* A module whose descriptor is shaped by -D flags. Only its file is ever read. */
#define STRATA_NO_MPI
#include <strata/module.h>

#include <stdlib.h>

#ifndef NAME
#define NAME "sample"
#endif
#ifndef ABI
#define ABI STRATA_ABI
#endif
#ifndef SIZE
#define SIZE sizeof(strata_module_t)
#endif
#ifndef MEMBERS
#define MEMBERS
#endif

typedef struct sample_config {
    uint64_t after;
    int action;
    strata_counts_t sizes;
    strata_words_t stacks;
} sample_config_t;

static const strata_option_t options[] = {
    {"after", STRATA_OPT_DURATION, "60s", "How long to wait.",
     .offset = offsetof(sample_config_t, after)},
    {"action", STRATA_OPT_CHOICE, "report", "What to do then.",
     .offset = offsetof(sample_config_t, action), .choices = "report abort"},
#ifdef SWITCH
    {"stacks", STRATA_OPT_STACKS, NULL, "Where calls go.",
     .offset = offsetof(sample_config_t, stacks)},
    {"sizes", STRATA_OPT_COUNTS, "", "The size for each stack.",
     .offset = offsetof(sample_config_t, sizes), .parallels = "stacks"},
#endif
#ifdef OFFSET
    {"stray", STRATA_OPT_COUNT, "0", "Misplaced.", .offset = OFFSET},
#endif
    {0},
};

STRATA_API const strata_module_t strata_module_descriptor = {.abi = ABI,
                                                             .size = SIZE,
                                                             .name = NAME,
                                                             .summary = "Stand in for a module.",
                                                             .options = options,
                                                             .config_size = sizeof(sample_config_t),
                                                             MEMBERS};

__attribute__((constructor)) static void must_not_run(void)
{
    abort();
}
