/* Adds layers, stacks and arguments to a plan under construction. */
#include "config/builder.h"

#include "patcher/mpi_family.h"

#include <string.h>

static bool check_family(config_builder_t *builder, config_location_t location,
                         config_binary_t binary, config_origin_t origin)
{
    const char *wanted = builder->request->mpi;
    if (binary.mpi == NULL)
        return true;
    if (wanted != NULL && strcmp(binary.mpi, wanted) != 0) {
        config_fail(builder->error, origin, "%s was built for %s, but the program uses %s",
                    binary.path, mpi_family_title(binary.mpi), mpi_family_title(wanted));
        return config_hint(builder->error, "rebuild it with the mpicc of %s",
                           mpi_family_title(wanted));
    }

    /* With no MPI given, a built-in module stands for its builds for all of them. */
    const char *folder = config_folder_of(builder->arena, location.path);
    if (strcmp(folder, config_builtin_folder(builder->arena, builder->request)) == 0 &&
        location.kind == CONFIG_BY_NAME)
        return true;
    if (builder->witness.mpi == NULL)
        builder->witness = binary;
    if (strcmp(builder->witness.mpi, binary.mpi) == 0)
        return true;
    config_fail(builder->error, origin, "%s was built for %s, but %s for %s", binary.path,
                mpi_family_title(binary.mpi), builder->witness.path,
                mpi_family_title(builder->witness.mpi));
    return config_hint(builder->error, "build all tools with the mpicc that built the program");
}

static bool read_binary(config_builder_t *builder, const char *path, config_origin_t origin,
                        config_binary_t *binary)
{
    if (builder->request->link_archive == NULL)
        return config_binary_read(builder->arena, path, origin, binary, builder->error);
    const char *object = builder->request->link_archive(path, origin, builder->error);
    return object != NULL &&
           config_binary_read_linked(builder->arena, path, object, origin, binary, builder->error);
}

bool config_layer_load(config_builder_t *builder, config_location_t location,
                       config_origin_t origin, config_layer_t *layer)
{
    config_binary_t binary;
    if (!read_binary(builder, location.path, origin, &binary) ||
        !check_family(builder, location, binary, origin))
        return false;
    *layer = (config_layer_t){
        .name = location.name,
        .path = location.path,
        .origin = origin,
        .entry = -1,
        .bypass = binary.module == NULL || !(binary.module->flags & STRATA_MODULE_ESSENTIAL),
        .module = binary.module,
        .may_route = binary.may_route,
    };
    return true;
}

void config_layer_insert(config_builder_t *builder, size_t place, config_layer_t layer)
{
    config_plan_t *plan = builder->plan;
    plan->layers = config_grow(builder->arena, plan->layers, plan->layer_count, sizeof(layer));
    memmove(&plan->layers[place + 1], &plan->layers[place],
            (plan->layer_count++ - place) * sizeof(layer));
    plan->layers[place] = layer;
}

static bool has_room_for_entry(config_builder_t *builder, config_origin_t origin)
{
    if (builder->entries < CONFIG_ENTRY_LIMIT)
        return true;
    config_fail(builder->error, origin, "more than the limit of %d modules and stacks",
                CONFIG_ENTRY_LIMIT);
    return config_hint(builder->error, "remove those that you do not need");
}

static bool add_preset(config_builder_t *builder, config_location_t preset, config_origin_t origin)
{
    config_names_t outer = builder->presets;
    for (size_t i = 0; i < outer.count; i++) {
        if (strcmp(outer.items[i], preset.name) == 0) {
            config_fail(builder->error, origin, "the preset '%s' includes itself", preset.name);
            return config_hint(builder->error, "remove this line");
        }
    }
    config_names_add(builder->arena, &builder->presets, preset.name);
    bool parsed = config_parse_file(builder, preset.path);
    builder->presets = outer;
    return parsed;
}

bool config_add_module(config_builder_t *builder, config_location_t location,
                       config_origin_t origin)
{
    if (location.kind == CONFIG_PRESET)
        return add_preset(builder, location, origin);

    config_layer_t layer;
    if (!has_room_for_entry(builder, origin) ||
        !config_layer_load(builder, location, origin, &layer))
        return false;
    layer.stack = builder->plan->stack_count - 1;
    layer.entry = builder->entries++;
    layer.pcontrol = layer.entry == 0;
    config_layer_insert(builder, builder->plan->layer_count, layer);
    return true;
}

int config_find_stack(const config_plan_t *plan, const char *name)
{
    for (size_t i = 0; i < plan->stack_count; i++)
        if (strcmp(plan->stacks[i].name, name) == 0)
            return (int)i;
    return -1;
}

bool config_add_stack(config_builder_t *builder, const char *name, config_origin_t origin)
{
    config_plan_t *plan = builder->plan;
    int earlier = config_find_stack(plan, name);
    if (earlier == 0) {
        config_fail(builder->error, origin, "'%s' is the name of the stack that the program enters",
                    name);
        return config_hint(builder->error, "its modules go before the first 'stack' line; remove "
                                           "this line or choose another name");
    }
    if (earlier > 0) {
        config_fail(builder->error, origin, "there is already a stack '%s', on line %d", name,
                    plan->stacks[earlier].origin.line);
        return config_hint(builder->error, "choose another name, or move these modules there");
    }
    if (!has_room_for_entry(builder, origin))
        return false;

    config_stack_t stack = {name, origin, .entry = plan->stack_count > 0 ? builder->entries++ : -1};
    plan->stacks = config_grow(builder->arena, plan->stacks, plan->stack_count, sizeof(stack));
    plan->stacks[plan->stack_count++] = stack;
    return true;
}

bool config_add_argument(config_builder_t *builder, config_argument_t **arguments, size_t *count,
                         config_argument_t argument, bool wins)
{
    for (size_t i = 0; i < *count; i++) {
        if (strcmp((*arguments)[i].key, argument.key) != 0)
            continue;
        if (wins)
            (*arguments)[i] = argument;
        return true;
    }
    if (*count == CONFIG_ARGUMENT_LIMIT) {
        config_fail(builder->error, argument.origin,
                    "more than the limit of %d arguments for one module", CONFIG_ARGUMENT_LIMIT);
        return config_hint(builder->error, "check that no 'module' line is missing");
    }
    *arguments = config_grow(builder->arena, *arguments, *count, sizeof(argument));
    (*arguments)[(*count)++] = argument;
    return true;
}
