/* A switch whose rule changes its mind at each MPI_Pcontrol. */
#include <strata/switch.h>

static const strata_option_t options[] = {
    {.name = "stacks", .type = STRATA_OPT_STACKS, .help = "One for each phase."},
    {0},
};

static const strata_switch_t *service;
static int phase;

static int choose(const strata_switch_comm_t *comm)
{
    (void)comm;
    return phase;
}

int MPI_Pcontrol(const int level, ...)
{
    phase += level;
    service->reconsider();
    return MPI_SUCCESS;
}

static strata_status_t fickle_open(strata_instance_t *self, const void *config)
{
    strata_switch_rule_t rule = {.stacks = *(const strata_words_t *)config, .choose = choose};
    return strata_switch_open(self, rule, &service);
}

STRATA_MODULE(fickle, .options = options, .config_size = sizeof(strata_words_t), .needs = "switch",
              .open = fickle_open);
