/* The module `rank-switch`: sends all calls of a process to the stack for its world rank. */
#include "modules/switch/sets.h"

static const strata_option_t options[] = {
    {.name = "ranks",
     .type = STRATA_OPT_WORDS,
     .help = "Sets of world ranks, such as 0 or 1-3,8 or 4- or 0-/2.",
     .offset = offsetof(sets_t, sets)},
    {.name = "stacks",
     .type = STRATA_OPT_STACKS,
     .help = "The stack for each set of ranks. The first match wins.",
     .offset = offsetof(sets_t, stacks),
     .parallels = "ranks"},
    {0},
};

static const sets_t *ranks;
static const strata_switch_t *service;

/* Runs twice: the launcher's word serves until the library's is known. */
static void select_stack(void)
{
    int rank = strata_world_rank();
    service->divert(rank >= 0 ? sets_choose(ranks, (uint64_t)rank) : STRATA_SWITCH_NONE);
}

static strata_status_t rank_open(strata_instance_t *self, const void *config)
{
    ranks = config;
    strata_status_t status = sets_open(self, ranks, "ranks", &service);
    if (status == STRATA_OK)
        select_stack();
    return status;
}

/* clang-format off */
STRATA_MODULE(rank-switch, .summary = "Send the calls of some ranks to other stacks.",
              .options = options, .config_size = sizeof(sets_t), .needs = "switch",
              .open = rank_open, .start = select_stack);
