/* Applies MODULE.OPTION=VALUE settings to every instance of their module. */
#include "config/builder.h"
#include "config/list.h"
#include "config/names.h"

#include <string.h>

static const config_origin_t origin = {"--set", 0};

static const char *short_name(config_arena_t *arena, const config_layer_t *layer)
{
    return layer->module != NULL ? layer->module->name : config_base_name(arena, layer->path);
}

static bool answers_to(config_arena_t *arena, const config_layer_t *layer, const char *name)
{
    if (strchr(name, '/') != NULL)
        return strcmp(name, layer->name) == 0 ||
               strcmp(config_absolute(arena, NULL, name), layer->path) == 0;
    const char *const names[] = {layer->name, basename(layer->path),
                                 config_base_name(arena, layer->path), short_name(arena, layer),
                                 NULL};
    return config_names_find(config_names_of(names), name) >= 0;
}

static const config_layer_t *first_answering(const config_builder_t *builder, const char *name)
{
    for (size_t i = 0; i < builder->plan->layer_count; i++)
        if (answers_to(builder->arena, &builder->plan->layers[i], name))
            return &builder->plan->layers[i];
    return NULL;
}

static bool fail_for_module(config_builder_t *builder, const char *name)
{
    config_fail(builder->error, origin, "'%s' is not in the chain", name);
    if (config_locate(builder->arena, builder->request, name, NULL).kind == CONFIG_BY_NAME)
        return config_hint(builder->error, "add it to --with or to the configuration file");
    config_names_t names = {0};
    for (size_t i = 0; i < builder->plan->layer_count; i++) {
        const char *known = short_name(builder->arena, &builder->plan->layers[i]);
        if (config_names_find(names, known) < 0)
            config_names_add(builder->arena, &names, known);
    }
    return config_suggest(builder->error, name, names, "modules in the chain");
}

/* Afterwards `*setting` names a tool given by a relative path by its absolute one. */
static bool apply(config_builder_t *builder, const char **setting)
{
    config_arena_t *arena = builder->arena;
    const char *text = *setting;
    const char *equals = strchr(text, '=');
    const char *dot = equals != NULL ? memrchr(text, '.', (size_t)(equals - text)) : NULL;
    if (dot == NULL || dot == text || dot + 1 == equals) {
        config_fail(builder->error, origin, "'%s' is not of the form MODULE.OPTION=VALUE", text);
        return config_hint(builder->error, "`strata modules` lists each module's options");
    }

    /* Both a file's name and a foreign tool's key may hold dots. The longest name wins. */
    const char *longest = config_copy(arena, text, (size_t)(dot - text));
    const char *name = longest;
    const config_layer_t *first;
    while ((first = first_answering(builder, name)) == NULL) {
        dot = memrchr(text, '.', (size_t)(dot - text));
        if (dot == NULL)
            return fail_for_module(builder, longest);
        name = config_copy(arena, text, (size_t)(dot - text));
    }
    if (strchr(name, '/') != NULL)
        *setting = config_format(arena, "%s%s", first->path, dot);

    config_argument_t argument = {config_copy(arena, dot + 1, (size_t)(equals - dot - 1)),
                                  equals + 1, origin, equals + 1};
    for (size_t i = 0; i < builder->plan->layer_count; i++) {
        config_layer_t *layer = &builder->plan->layers[i];
        if (answers_to(arena, layer, name) && !config_layer_set(builder, layer, argument, true))
            return false;
    }
    return true;
}

bool config_apply_settings(config_builder_t *builder, const char *settings)
{
    config_names_t items = config_list_decode(builder->arena, settings);
    for (size_t i = 0; i < items.count; i++)
        if (!apply(builder, &items.items[i]))
            return false;
    if (items.count > 0)
        builder->plan->set = config_list_encode(builder->arena, items);
    return true;
}
