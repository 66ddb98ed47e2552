/* Adds the providers that modules need, each beside its users. */
#include "config/builder.h"
#include "config/names.h"

#include <string.h>

/* What a name in `needs` stands for. */
typedef struct provider {
    const char *name;
    config_layer_t layer; /* a pattern for its instances */
} provider_t;

typedef struct providers {
    config_builder_t *builder;
    provider_t *items; /* those whose own needs are known to be sound */
    size_t count;
} providers_t;

static bool is_instance_of(const config_layer_t *layer, const char *name)
{
    return layer->module != NULL && strcmp(layer->module->name, name) == 0;
}

static const config_layer_t *pattern_of(const providers_t *providers, const char *name)
{
    for (size_t i = 0; i < providers->count; i++)
        if (strcmp(providers->items[i].name, name) == 0)
            return &providers->items[i].layer;
    return NULL;
}

/* A file that the user wrote under this name is preferred to a search. */
static bool load_pattern(config_builder_t *builder, const config_layer_t *user, const char *name,
                         config_layer_t *pattern)
{
    config_location_t location = config_locate(builder->arena, builder->request, name,
                                               config_folder_of(builder->arena, user->path));
    for (size_t i = builder->plan->layer_count; i-- > 0;)
        if (is_instance_of(&builder->plan->layers[i], name))
            location = (config_location_t){CONFIG_BY_NAME, name, builder->plan->layers[i].path};

    if (location.kind == CONFIG_BY_NAME || location.kind == CONFIG_BY_PATH) {
        if (!config_layer_load(builder, location, user->origin, pattern))
            return false;
        if (pattern->module != NULL)
            return true;
    }
    config_fail(builder->error, user->origin, "%s needs the module '%s', which cannot be found",
                user->module->name, name);
    config_hint(builder->error, "put %s.so beside %s, or its folder in PNMPI_LIB_PATH", name,
                user->path);
    return false;
}

/* `path` names the modules whose needs led to `user`. */
static bool resolve_needs(providers_t *providers, const config_layer_t *user, config_names_t path)
{
    config_builder_t *builder = providers->builder;
    config_names_t needs = config_split(builder->arena, user->module->needs, " \t,");
    bool cycle = config_names_find(path, user->module->name) >= 0;
    config_names_add(builder->arena, &path, user->module->name);
    if (cycle) {
        config_fail(builder->error, user->origin, "modules need each other in a cycle: %s",
                    config_join(builder->arena, path, " -> "));
        return config_hint(builder->error, "correct `needs` in the source of one of them");
    }

    for (size_t i = 0; i < needs.count; i++) {
        provider_t provider = {.name = needs.items[i]};
        if (pattern_of(providers, provider.name) != NULL)
            continue;
        if (!load_pattern(builder, user, provider.name, &provider.layer) ||
            !resolve_needs(providers, &provider.layer, path))
            return false;
        providers->items =
            config_grow(builder->arena, providers->items, providers->count, sizeof(provider));
        providers->items[providers->count++] = provider;
    }
    return true;
}

/* Whether the calls below this layer may differ from those above it. Such a module's own providers
 * stand below it, so it shares them with the run that follows. */
static bool divides_runs(const config_layer_t *layer)
{
    if (layer->entry < 0)
        return false;
    if (layer->module == NULL || (layer->module->flags & STRATA_MODULE_ESSENTIAL))
        return true;
    for (const strata_option_t *option = layer->module->options; option->name != NULL; option++)
        if (option->type == STRATA_OPT_STACKS)
            return true;
    return false;
}

static bool is_apart(const config_layer_t *layer)
{
    return layer->apart || (layer->module != NULL && (layer->module->flags & STRATA_MODULE_APART));
}

/* A provider of the whole process may stand anywhere. */
static bool is_set_apart(const config_plan_t *plan, size_t a, size_t b)
{
    for (size_t i = a < b ? a : b; i <= (a < b ? b : a); i++) {
        const config_layer_t *layer = &plan->layers[i];
        bool anywhere = layer->module != NULL && layer->module->scope == STRATA_SCOPE_PROCESS;
        if (is_apart(layer) != is_apart(&plan->layers[b]) && !anywhere)
            return true;
    }
    return false;
}

static bool share_a_run(const config_plan_t *plan, size_t a, size_t b)
{
    if (is_set_apart(plan, a, b))
        return false;
    for (size_t i = (a < b ? a : b) + 1; i <= (a < b ? b : a); i++)
        if (divides_runs(&plan->layers[i]))
            return false;
    return plan->layers[a].stack == plan->layers[b].stack;
}

/* The place of the instance that serves the layer at `user`, or the number of layers. */
static size_t find_instance(const config_plan_t *plan, size_t user, const strata_module_t *module)
{
    size_t place = 0;
    while (place < plan->layer_count &&
           !(is_instance_of(&plan->layers[place], module->name) &&
             (module->scope == STRATA_SCOPE_PROCESS || share_a_run(plan, place, user))))
        place++;
    return place;
}

/* An added provider sinks to its last user; one per process only follows its first. */
static bool sinks_to(const config_plan_t *plan, size_t provider, size_t user)
{
    const config_layer_t *layer = &plan->layers[provider];
    if (layer->entry >= 0 || provider > user)
        return false;
    return layer->module->scope == STRATA_SCOPE_RUN ||
           (plan->layers[user].entry < 0 && share_a_run(plan, provider, user) &&
            strcmp(layer->needed_by, plan->layers[user].module->name) == 0);
}

/* Returns the user's new place. */
static size_t serve(const providers_t *providers, size_t user, const config_layer_t *pattern)
{
    config_plan_t *plan = providers->builder->plan;
    size_t place = find_instance(plan, user, pattern->module);
    if (place == plan->layer_count) {
        config_layer_t layer = *pattern;
        layer.origin = plan->layers[user].origin;
        layer.stack = plan->layers[user].stack;
        layer.needed_by = plan->layers[user].module->name;
        layer.pcontrol = true;
        layer.apart = is_apart(&plan->layers[user]);
        config_layer_insert(providers->builder, user + 1, layer);
    } else if (sinks_to(plan, place, user)) {
        config_layer_t layer = plan->layers[place];
        memmove(&plan->layers[place], &plan->layers[place + 1], (user - place) * sizeof(layer));
        plan->layers[user--] = layer;
    }
    return user;
}

bool config_add_providers(config_builder_t *builder)
{
    config_plan_t *plan = builder->plan;
    providers_t providers = {.builder = builder};
    for (size_t i = 0; i < plan->layer_count; i++)
        if (plan->layers[i].module != NULL &&
            !resolve_needs(&providers, &plan->layers[i], (config_names_t){0}))
            return false;

    /* Whatever is added or moved lands below `user`, so its own needs are met in turn. */
    for (size_t user = 0; user < plan->layer_count; user++) {
        if (plan->layers[user].module == NULL)
            continue;
        config_names_t needs =
            config_split(builder->arena, plan->layers[user].module->needs, " \t,");
        for (size_t i = needs.count; i-- > 0;)
            user = serve(&providers, user, pattern_of(&providers, needs.items[i]));
    }
    return true;
}
