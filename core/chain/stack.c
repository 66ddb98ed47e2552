/* Describes the chain to modules, and keeps the tables that they route calls by. */
#include "core/chain/stack.h"

#include "core/chain/chain.h"
#include "core/chain/link.h"
#include "core/chain/message.h"
#include "core/entry/stubs.h"

#include <pthread.h>
#include <stdlib.h>
#include <strata/stack.h>
#include <string.h>

typedef struct routes {
    struct routes *older;
    size_t stack;
    size_t position;
    strata_function_t present[C_FUNCTIONS];
    strata_function_t by_quiet[2][C_FUNCTIONS];
} routes_t;

static routes_t *newest;
static strata_layer_info_t *layers;
static strata_stack_info_t *stacks;

static const strata_setting_t *copy_settings(const config_argument_t *arguments, size_t count)
{
    strata_setting_t *settings = message_need_memory(calloc(count + 1, sizeof(*settings)));
    for (size_t i = 0; i < count; i++)
        settings[i] = (strata_setting_t){arguments[i].key, arguments[i].value};
    return settings;
}

static void describe(void)
{
    layers = message_need_memory(calloc(chain.count + 1, sizeof(*layers)));
    stacks = message_need_memory(calloc(chain.plan.stack_count + 1, sizeof(*stacks)));
    for (size_t i = 0; i < chain.count; i++) {
        const config_layer_t *plan = chain.layers[i]->plan;
        layers[i] =
            (strata_layer_info_t){.instance = chain.layers[i],
                                  .name = plan->name,
                                  .module = plan->module != NULL ? plan->module->name : NULL,
                                  .position = i,
                                  .stack = plan->stack,
                                  .entry = plan->entry,
                                  .pcontrol = plan->pcontrol,
                                  .arguments = copy_settings(plan->arguments, plan->argument_count),
                                  .argument_count = plan->argument_count};
    }
    for (size_t i = 0; i < chain.plan.stack_count; i++) {
        const config_stack_t *plan = &chain.plan.stacks[i];
        stacks[i] =
            (strata_stack_info_t){.name = plan->name,
                                  .entry = plan->entry,
                                  .first = chain_first(i),
                                  .count = plan->count + (i == 0 ? chain.unconfigured : 0),
                                  .arguments = copy_settings(plan->arguments, plan->argument_count),
                                  .argument_count = plan->argument_count};
    }
}

static void describe_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe);
}

const strata_layer_info_t *strata_layer_info(size_t position)
{
    if (position >= chain.count)
        return NULL;
    describe_once();
    return &layers[position];
}

const strata_stack_info_t *strata_stack_info(size_t stack)
{
    if (stack >= chain.plan.stack_count)
        return NULL;
    describe_once();
    return &stacks[stack];
}

const strata_layer_info_t *strata_layer_of(const strata_instance_t *instance)
{
    return instance != NULL ? strata_layer_info(instance->position) : NULL;
}

int strata_stack_find(const char *name)
{
    for (size_t i = 0; i < chain.plan.stack_count; i++)
        if (strcmp(chain.plan.stacks[i].name, name) == 0)
            return (int)i;
    return -1;
}

int strata_pcontrol_mode(void)
{
    return (int)chain.plan.pcontrol;
}

static routes_t *add_routes(size_t stack, size_t position)
{
    routes_t *routes = malloc(sizeof(*routes));
    if (routes == NULL)
        return NULL;
    routes->older = newest;
    routes->stack = stack;
    routes->position = position;
    for (int quiet = 0; quiet < 2; quiet++) {
        for (int function = 0; function < C_FUNCTIONS; function++) {
            strata_function_t target = chain_from(stack, position, function, quiet);
            routes->by_quiet[quiet][function] = target != NULL ? target : stub_trap(function);
        }
    }
    memcpy(routes->present, routes->by_quiet[false], sizeof(routes->present));
    newest = routes;
    return routes;
}

const strata_function_t *strata_stack_routes(size_t stack, size_t position)
{
    link_lock();
    routes_t *routes = newest;
    while (routes != NULL && (routes->stack != stack || routes->position != position))
        routes = routes->older;
    if (routes == NULL)
        routes = add_routes(stack, position);
    link_unlock();
    return routes != NULL ? routes->present : NULL;
}

void stack_routes_switch(bool quiet)
{
    for (routes_t *routes = newest; routes != NULL; routes = routes->older)
        for (int function = 0; function < C_FUNCTIONS; function++)
            __atomic_store_n(&routes->present[function], routes->by_quiet[quiet][function],
                             __ATOMIC_RELAXED);
}
