/* Turns a `--with` list into an ordered chain. */
#include "config/builder.h"
#include "config/list.h"

#include <string.h>

static const config_origin_t origin = {"--with", 0};

/* Drops the layers from `first` on that repeat a module which was already named, unless by path. */
static void drop_repeats(config_builder_t *builder, size_t first, config_names_t *named)
{
    config_plan_t *plan = builder->plan;
    size_t kept = first;
    for (size_t i = first; i < plan->layer_count; i++) {
        const config_layer_t *layer = &plan->layers[i];
        bool repeat = false;
        for (size_t j = 0; j < named->count && layer->module != NULL; j++)
            repeat |= strcmp(named->items[j], layer->path) == 0;
        if (!repeat) {
            config_names_add(builder->arena, named, layer->path);
            plan->layers[kept++] = *layer;
        }
    }
    plan->layer_count = kept;
}

/* Foreign tools come first: many take their caller for the program. */
static int64_t depth(const config_layer_t *layer)
{
    return layer->module == NULL ? INT64_MIN : layer->module->order;
}

/* By insertion, since equals must keep their order. */
static void sort_layers(config_plan_t *plan)
{
    for (size_t i = 1; i < plan->layer_count; i++) {
        config_layer_t layer = plan->layers[i];
        size_t place = i;
        for (; place > 0 && depth(&plan->layers[place - 1]) > depth(&layer); place--)
            plan->layers[place] = plan->layers[place - 1];
        plan->layers[place] = layer;
    }
}

/* Settings are applied later, and so still override this. */
static bool leave_out_tool_calls(config_builder_t *builder, config_layer_t *layer)
{
    config_argument_t off = {"tool-calls", "off", origin, "off"};
    if (layer->module == NULL || config_find_option(builder->arena, layer->module, off.key) == NULL)
        return true;
    return config_layer_set(builder, layer, off, false);
}

bool config_parse_with(config_builder_t *builder, const char *list)
{
    config_plan_t *plan = builder->plan;
    config_names_t items = config_list_decode(builder->arena, list);
    if (items.count == 0) {
        config_fail(builder->error, origin, "the list is empty");
        return config_hint(builder->error, "name modules, presets or tools, as in "
                                           "--with profile,./libtool.so");
    }

    config_names_t named = {0};
    for (size_t i = 0; i < items.count; i++) {
        config_location_t location =
            config_locate(builder->arena, builder->request, items.items[i], NULL);
        if (location.kind == CONFIG_MISSING)
            return config_locate_fail(builder->arena, builder->request, items.items[i], NULL,
                                      origin, builder->error);
        size_t first = plan->layer_count;
        if (!config_add_module(builder, location, origin))
            return false;
        if (location.kind == CONFIG_BY_PATH)
            items.items[i] = location.path;
        else
            drop_repeats(builder, first, &named);
    }
    plan->with = config_list_encode(builder->arena, items);

    sort_layers(plan);
    for (size_t i = 0; i < plan->layer_count; i++) {
        plan->layers[i].entry = (int)i;
        plan->layers[i].pcontrol = true;
        if (plan->layers[0].module == NULL && !leave_out_tool_calls(builder, &plan->layers[i]))
            return false;
    }
    return true;
}
