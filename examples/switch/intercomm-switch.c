/* A switch that sends the calls on intercommunicators to a stack of their own. Build it with
 *     mpicc -shared -fPIC $(pkg-config --cflags strata) intercomm-switch.c -o intercomm-switch.so
 */
#include <strata/switch.h>

static const strata_option_t options[] = {
    {.name = "stack", .type = STRATA_OPT_STACKS, .help = "The stack for intercommunicators."},
    {0},
};

static int choose(const strata_switch_comm_t *comm)
{
    return comm->remote_size > 0 ? 0 : STRATA_SWITCH_NONE;
}

static strata_status_t open_switch(strata_instance_t *self, const void *config)
{
    strata_switch_rule_t rule = {.stacks = *(const strata_words_t *)config, .choose = choose};
    return strata_switch_open(self, rule, NULL);
}

STRATA_MODULE(intercomm_switch, .summary = "Set intercommunicators apart.", .options = options,
              .config_size = sizeof(strata_words_t), .needs = "switch", .open = open_switch);
