/* The provider `switch`: its service. Each switch has an instance of its own, right below it. */
#include "batch.h"
#include "choices.h"

#include <stdlib.h>
#include <strata/chain.h>
#include <strata/stack.h>
#include <string.h>

_Atomic route_t routes[CHOICE_LIMIT + 1];
strata_switch_rule_t rule;
library_t library;

static route_t onward;

static strata_status_t install(strata_instance_t *user, const strata_switch_rule_t *given)
{
    if (rule.size != 0) {
        strata_status_t status = strata_fail(user, NULL, "shares `switch` with another module");
        strata_hint(user, "a switch takes its stacks from an option of the type STRATA_OPT_STACKS");
        return status;
    }
    memcpy(&rule, given, given->size < sizeof(rule) ? given->size : sizeof(rule));
    if (rule.stacks.count >= CHOICE_LIMIT)
        return strata_fail(user, NULL, "names more than %d stacks", CHOICE_LIMIT - 1);
    for (size_t i = 0; i < rule.stacks.count; i++) {
        int stack = strata_stack_find(rule.stacks.items[i]);
        if (stack <= 0)
            return strata_fail(user, NULL, "unknown stack '%s'", rule.stacks.items[i]);
        routes[i + 1] = strata_stack_routes((size_t)stack, strata_stack_info((size_t)stack)->first);
        if (routes[i + 1] == NULL)
            return STRATA_ERR_NO_MEMORY;
    }
    return STRATA_OK;
}

static void divert(int given)
{
    choice_t choice = choice_from_rule(given);
    routes[CHOICE_NONE] = choice == CHOICE_NONE ? onward : route_of(choice);
}

/* Returns the route for handles that are not in the cache. */
static route_t number_functions(void)
{
    long highest = 0;
    for (size_t i = 0; function_names[i] != NULL; i++) {
        function_ids[i] = strata_function_id(function_names[i]);
        highest = function_ids[i] > highest ? function_ids[i] : highest;
    }
    strata_function_t *misses = calloc((size_t)highest + 1, sizeof(*misses));
    for (size_t i = 0; misses != NULL && function_names[i] != NULL; i++)
        if (function_ids[i] >= 0)
            misses[function_ids[i]] = function_misses[i];
    return misses;
}

static strata_status_t switch_open(strata_instance_t *self, const void *config)
{
    static const strata_switch_t service = {install, divert, choices_forget_all};
    const strata_layer_info_t *layer = strata_layer_of(self);
    (void)config;
    routes[CHOICE_NONE] = onward = strata_stack_routes(layer->stack, layer->position + 1);
    routes[CHOICE_LIMIT] = number_functions();
    if (onward == NULL || routes[CHOICE_LIMIT] == NULL)
        return STRATA_ERR_NO_MEMORY;
#define FIND(name)                                                                                 \
    library.name = (__typeof__(library.name))strata_function_quiet(self, "MPI_" #name);
    LIBRARY_CALLS(FIND)
#undef FIND
    batch_open();
    strata_status_t status = choices_open(self);
    if (status != STRATA_OK)
        return status;
    return strata_service_publish(self, "switch", STRATA_SWITCH_SIGNATURE, &service);
}

static void switch_start(void)
{
    library.started = true;
}

STRATA_MODULE(switch, .summary = "Send each call to the stack that a switch has chosen for it.",
              .scope = STRATA_SCOPE_RUN, .flags = STRATA_MODULE_PROVIDER, .open = switch_open,
              .start = switch_start);
