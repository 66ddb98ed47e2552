/* The module `phase-switch`: sends all calls to the stack for the current phase. */
#include "modules/switch/sets.h"

#include <strata/phases.h>

static const strata_option_t options[] = {
    {.name = "phases",
     .type = STRATA_OPT_WORDS,
     .help = "Sets of phases, such as 0 or 1-3,8 or 4- or 1-/2.",
     .offset = offsetof(sets_t, sets)},
    {.name = "stacks",
     .type = STRATA_OPT_STACKS,
     .help = "The stack for each set of phases. The first match wins.",
     .offset = offsetof(sets_t, stacks),
     .parallels = "phases"},
    {0},
};

static const sets_t *sets;
static const strata_switch_t *service;

static void begin_phase(strata_phase_t phase, int level)
{
    (void)level;
    service->divert(sets_choose(sets, phase.number));
}

static strata_status_t phase_open(strata_instance_t *self, const void *config)
{
    const strata_phases_t *phases;
    sets = config;
    strata_status_t status = sets_open(self, sets, "phases", &service);
    if (status == STRATA_OK)
        status = strata_phases_subscribe(self, &phases);
    if (status != STRATA_OK)
        return status;
    begin_phase(phases->current(), 0);
    return phases->listen(begin_phase);
}

/* clang-format off */
STRATA_MODULE(phase-switch, .summary = "Send the calls of some phases to other stacks.",
              .options = options, .config_size = sizeof(sets_t), .needs = "switch phases",
              .open = phase_open);
