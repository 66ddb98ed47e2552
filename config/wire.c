/* Checks that no switch can lead a call past a module that must have them all. */
#include "config/builder.h"

static bool is_switch(const config_plan_t *plan, const config_layer_t *layer)
{
    if (plan->stack_count == 1)
        return false;
    if (layer->may_route)
        return true;
    if (layer->module == NULL)
        return false;
    for (const strata_option_t *option = layer->module->options; option->name != NULL; option++)
        if (option->type == STRATA_OPT_STACKS)
            return true;
    return false;
}

static const char *name_of(const config_layer_t *layer)
{
    return layer->module != NULL ? layer->module->name : layer->name;
}

/* The layer that the user can move: an added provider has the line of the one that it came with. */
static const config_layer_t *written_layer(const config_plan_t *plan, const config_layer_t *layer)
{
    for (size_t i = (size_t)(layer - plan->layers) + 1; i-- > 0;) {
        const config_layer_t *other = &plan->layers[i];
        if (other->entry >= 0 && other->origin.line == layer->origin.line &&
            other->origin.file == layer->origin.file)
            return other;
    }
    return layer;
}

static bool refuse(config_builder_t *builder, const config_layer_t *layer,
                   const config_layer_t *fork)
{
    const char *name = name_of(written_layer(builder->plan, layer));
    const char *place = layer->stack == 0 ? "below a switch"
                                          : config_format(builder->arena, "in the stack '%s'",
                                                          builder->plan->stacks[layer->stack].name);
    const char *reason = layer->module->flags & STRATA_MODULE_ON_WIRE
                             ? "it changes what messages hold, and the two ends of a message may "
                               "take different stacks"
                             : "it would draw wrong conclusions from the calls that pass it by";
    config_fail(builder->error, layer->origin, "%s: cannot be %s: %s", name, place, reason);
    if (fork == NULL)
        return config_hint(builder->error, "put %s in the default stack, above any switch", name);
    return config_hint(builder->error,
                       "put %s above the switch %s (%s:%d), where it sees all calls", name,
                       name_of(fork), fork->origin.file, fork->origin.line);
}

bool config_check_wire(config_builder_t *builder)
{
    const config_plan_t *plan = builder->plan;
    const config_layer_t *fork = NULL; /* the first switch: all calls pass the layers above it */
    for (size_t i = 0; i < plan->layer_count; i++) {
        const config_layer_t *layer = &plan->layers[i];
        uint32_t flags = layer->module != NULL ? layer->module->flags : 0;
        if ((flags & (STRATA_MODULE_ON_WIRE | STRATA_MODULE_SEES_ALL)) &&
            (fork != NULL || layer->stack != 0))
            return refuse(builder, layer, fork);
        if (fork == NULL && layer->stack == 0 && is_switch(plan, layer))
            fork = layer;
    }
    return true;
}
