/* Checks that the stacks which modules send calls to exist and form no loop. */
#include "config/builder.h"
#include "config/names.h"

#include <string.h>

typedef enum visit {
    UNSEEN = 0,
    ON_PATH,
    CLEARED
} visit_t;

static bool check_stack(config_builder_t *builder, visit_t *visits, size_t stack);

static bool check_route(config_builder_t *builder, visit_t *visits, const config_layer_t *layer,
                        config_origin_t origin, const char *name)
{
    const config_plan_t *plan = builder->plan;
    int target = config_find_stack(plan, name);
    if (target < 0) {
        config_fail(builder->error, origin, "%s: unknown stack '%s'", layer->module->name, name);
        config_names_t names = {0};
        for (size_t i = 1; i < plan->stack_count; i++)
            config_names_add(builder->arena, &names, plan->stacks[i].name);
        if (names.count == 0)
            return config_hint(builder->error,
                               "begin it with the line 'stack %s' in a "
                               "configuration file",
                               name);
        return config_suggest(builder->error, name, names, "stacks");
    }
    if (visits[target] == ON_PATH || target == 0) {
        config_fail(builder->error, origin,
                    "%s: the stack '%s' leads back here, so calls would loop", layer->module->name,
                    name);
        return config_hint(builder->error, "name a stack that does not lead to '%s'",
                           plan->stacks[layer->stack].name);
    }
    return check_stack(builder, visits, (size_t)target);
}

static bool check_layer(config_builder_t *builder, visit_t *visits, const config_layer_t *layer)
{
    for (const strata_option_t *option = layer->module->options; option->name != NULL; option++) {
        if (option->type != STRATA_OPT_STACKS)
            continue;
        strata_words_t names;
        memcpy(&names, (const char *)layer->config + option->offset, sizeof(names));
        for (size_t i = 0; i < names.count; i++)
            if (!check_route(builder, visits, layer, config_layer_origin(layer, option->name),
                             names.items[i]))
                return false;
    }
    return true;
}

static bool check_stack(config_builder_t *builder, visit_t *visits, size_t stack)
{
    const config_plan_t *plan = builder->plan;
    if (visits[stack] == CLEARED)
        return true;
    visits[stack] = ON_PATH;
    for (size_t i = 0; i < plan->stacks[stack].count; i++) {
        const config_layer_t *layer = &plan->layers[plan->stacks[stack].first + i];
        if (layer->module != NULL && !check_layer(builder, visits, layer))
            return false;
    }
    visits[stack] = CLEARED;
    return true;
}

bool config_check_routes(config_builder_t *builder)
{
    visit_t *visits = config_allocate(builder->arena, builder->plan->stack_count * sizeof(*visits));
    for (size_t stack = 0; stack < builder->plan->stack_count; stack++)
        if (!check_stack(builder, visits, stack))
            return false;
    return true;
}
