/* The module `commsize-switch`: selects a stack by the size of a call's communicator. */
#include <strata/switch.h>

typedef struct commsize_config {
    strata_counts_t sizes;
    strata_words_t stacks;
} commsize_config_t;

static const strata_option_t options[] = {
    {.name = "sizes",
     .type = STRATA_OPT_COUNTS,
     .help = "Sizes of communicators; for an intercommunicator, of its local group.",
     .offset = offsetof(commsize_config_t, sizes)},
    {.name = "stacks",
     .type = STRATA_OPT_STACKS,
     .help = "The stack for each size. The first match wins.",
     .offset = offsetof(commsize_config_t, stacks),
     .parallels = "sizes"},
    {0},
};

static const commsize_config_t *config;

static int choose(const strata_switch_comm_t *comm)
{
    for (size_t i = 0; i < config->sizes.count; i++)
        if (config->sizes.items[i] == (uint64_t)comm->size)
            return (int)i;
    return STRATA_SWITCH_NONE;
}

static strata_status_t commsize_open(strata_instance_t *self, const void *given)
{
    config = given;
    strata_switch_rule_t rule = {.stacks = config->stacks, .choose = choose};
    return strata_switch_open(self, rule, NULL);
}

/* clang-format off */
STRATA_MODULE(commsize-switch, .summary = "Send each call to a stack by its communicator's size.",
              .options = options, .config_size = sizeof(commsize_config_t), .needs = "switch",
              .open = commsize_open);
