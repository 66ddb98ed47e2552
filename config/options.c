/* Fills each module's configuration structure from its defaults and the user's arguments. */
#include "config/builder.h"
#include "config/names.h"
#include "config/value.h"

#include <string.h>

static config_names_t option_names(config_arena_t *arena, const strata_module_t *module)
{
    config_names_t names = {0};
    for (const strata_option_t *option = module->options; option->name != NULL; option++)
        config_names_add(arena, &names, option->name);
    return names;
}

const strata_option_t *config_find_option(config_arena_t *arena, const strata_module_t *module,
                                          const char *name)
{
    int place = config_names_find(option_names(arena, module), name);
    return place < 0 ? NULL : &module->options[place];
}

const config_argument_t *config_layer_argument(const config_layer_t *layer, const char *key)
{
    for (size_t i = 0; i < layer->argument_count; i++)
        if (strcmp(layer->arguments[i].key, key) == 0)
            return &layer->arguments[i];
    return NULL;
}

config_origin_t config_layer_origin(const config_layer_t *layer, const char *key)
{
    const config_argument_t *argument = config_layer_argument(layer, key);
    return argument != NULL ? argument->origin : layer->origin;
}

bool config_layer_set(config_builder_t *builder, config_layer_t *layer, config_argument_t argument,
                      bool wins)
{
    const strata_module_t *module = layer->module;
    if (module != NULL) {
        const strata_option_t *option = config_find_option(builder->arena, module, argument.key);
        if (option == NULL) {
            config_fail(builder->error, argument.origin, "%s: unknown option '%s'", module->name,
                        argument.key);
            return config_suggest(builder->error, argument.key,
                                  option_names(builder->arena, module), "options of this module");
        }
        /* Checked now, so that mistakes are reported in order, and even in a value that loses. */
        void *field = config_allocate(builder->arena, config_type(option->type)->size);
        if (!config_value_parse(builder->arena, module->name, option, &argument, field,
                                builder->error))
            return false;
        argument.key = option->name;
    }
    return config_add_argument(builder, &layer->arguments, &layer->argument_count, argument, wins);
}

static bool fill_field(config_builder_t *builder, const config_layer_t *layer,
                       const strata_option_t *option, char *config)
{
    const char *owner = layer->module->name;
    const config_argument_t *given = config_layer_argument(layer, option->name);
    if (given == NULL && option->fallback == NULL) {
        config_fail(builder->error, layer->origin, "%s: the option '%s' is required", owner,
                    option->name);
        if (layer->entry >= 0 && builder->plan->file != NULL)
            return config_hint(builder->error, "add 'argument %s VALUE' below this line. %s",
                               option->name, option->help);
        return config_hint(builder->error, "add --set %s.%s=VALUE. %s", owner, option->name,
                           option->help);
    }

    config_argument_t fallback = {option->name, option->fallback, layer->origin, option->fallback};
    if (config_value_parse(builder->arena, owner, option, given != NULL ? given : &fallback,
                           config + option->offset, builder->error))
        return true;
    return config_hint(builder->error, "this is the module's own default; correct its source");
}

static size_t list_length(const config_layer_t *layer, const strata_option_t *option)
{
    size_t place = option->type == STRATA_OPT_COUNTS ? offsetof(strata_counts_t, count)
                                                     : offsetof(strata_words_t, count);
    size_t length;
    memcpy(&length, (const char *)layer->config + option->offset + place, sizeof(length));
    return length;
}

static bool check_parallel(config_builder_t *builder, const config_layer_t *layer,
                           const strata_option_t *option)
{
    const strata_option_t *other =
        config_find_option(builder->arena, layer->module, option->parallels);
    size_t length = list_length(layer, option);
    if (length == 0 || length == list_length(layer, other))
        return true;
    config_fail(builder->error, config_layer_origin(layer, option->name),
                "%s: '%s' has %zu item%s, but '%s' has %zu", layer->module->name, option->name,
                length, length == 1 ? "" : "s", other->name, list_length(layer, other));
    return config_hint(builder->error, "give one item of '%s' for each of '%s'", option->name,
                       other->name);
}

static bool fill_layer(config_builder_t *builder, config_layer_t *layer)
{
    char *config = config_allocate(builder->arena, layer->module->config_size);
    layer->config = config;
    for (const strata_option_t *option = layer->module->options; option->name != NULL; option++)
        if (!fill_field(builder, layer, option, config))
            return false;
    for (const strata_option_t *option = layer->module->options; option->name != NULL; option++)
        if (option->parallels != NULL && !check_parallel(builder, layer, option))
            return false;
    return true;
}

bool config_fill_options(config_builder_t *builder)
{
    for (size_t i = 0; i < builder->plan->layer_count; i++) {
        config_layer_t *layer = &builder->plan->layers[i];
        if (layer->module != NULL && !fill_layer(builder, layer))
            return false;
    }
    return true;
}
