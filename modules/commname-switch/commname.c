/* The module `commname-switch`: selects a stack by the name of a call's communicator. */
#include <fnmatch.h>
#include <strata/switch.h>
#include <string.h>

typedef struct commname_config {
    strata_words_t names;
    strata_words_t stacks;
} commname_config_t;

static const strata_option_t options[] = {
    {.name = "names",
     .type = STRATA_OPT_WORDS,
     .help = "Names given with MPI_Comm_set_name, or shell patterns for them.",
     .offset = offsetof(commname_config_t, names)},
    {.name = "stacks",
     .type = STRATA_OPT_STACKS,
     .help = "The stack for each name. The first match wins.",
     .offset = offsetof(commname_config_t, stacks),
     .parallels = "names"},
    {0},
};

static strata_words_t names;

static int choose(const strata_switch_comm_t *comm)
{
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(names.items[i], comm->name) == 0 || fnmatch(names.items[i], comm->name, 0) == 0)
            return (int)i;
    return STRATA_SWITCH_NONE;
}

static strata_status_t commname_open(strata_instance_t *self, const void *given)
{
    const commname_config_t *config = given;
    names = config->names;
    strata_switch_rule_t rule = {.stacks = config->stacks, .choose = choose};
    return strata_switch_open(self, rule, NULL);
}

/* clang-format off */
STRATA_MODULE(commname-switch, .summary = "Send each call to a stack by its communicator's name.",
              .options = options, .config_size = sizeof(commname_config_t), .needs = "switch",
              .open = commname_open);
