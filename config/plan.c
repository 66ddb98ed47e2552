/* Builds a plan from a request, step by step. */
#include "config/builder.h"
#include "config/value.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *unless_empty(const char *text)
{
    return text != NULL && text[0] != '\0' ? text : NULL;
}

config_request_t config_request_from_environment(const char *prefix, const char *mpi)
{
    config_request_t request = {prefix, mpi, .with = unless_empty(getenv("STRATA_WITH")),
                                .set = unless_empty(getenv("STRATA_SET"))};
    if (request.with == NULL)
        request.file = unless_empty(getenv("PNMPI_CONF"));
    return request;
}

bool config_is_lenient(void)
{
    bool on = false;
    return unless_empty(getenv("STRATA_LENIENT")) &&
           config_flag_parse(getenv("STRATA_LENIENT"), &on) && on;
}

static bool read_written_layers(config_builder_t *builder)
{
    const config_request_t *request = builder->request;
    if (request->with != NULL)
        return config_parse_with(builder, request->with);

    const char *file = request->file;
    if (file != NULL && request->forgive != NULL && file[0] != '~' && access(file, F_OK) != 0) {
        config_fail(builder->error, (config_origin_t){file, 0}, "no such file");
        request->forgive(builder->error);
        file = NULL;
    }
    if (file == NULL)
        file = config_usual_file(builder->arena);
    else if (file[0] == '~')
        file = config_absolute(builder->arena, NULL, file);
    else
        file = config_copy(builder->arena, file, strlen(file));
    builder->plan->file = file;
    return file == NULL || config_parse_file(builder, file);
}

static void measure_stacks(config_plan_t *plan)
{
    size_t next = 0;
    for (size_t i = 0; i < plan->stack_count; i++) {
        plan->stacks[i].first = next;
        while (next < plan->layer_count && plan->layers[next].stack == i)
            next++;
        plan->stacks[i].count = next - plan->stacks[i].first;
    }
}

static bool fail_for_memory(config_error_t *error)
{
    return config_fail(error, (config_origin_t){0},
                       "out of memory while reading the configuration");
}

static bool build(config_builder_t *builder)
{
    if (setjmp(builder->arena->exhausted) != 0)
        return fail_for_memory(builder->error);
    if (builder->plan->stack_count == 0 &&
        (!config_add_stack(builder, "default", (config_origin_t){0}) ||
         !read_written_layers(builder) || !config_add_providers(builder)))
        return false;
    measure_stacks(builder->plan);
    return config_apply_settings(builder, builder->request->set) && config_fill_options(builder) &&
           config_check_routes(builder) && config_check_wire(builder);
}

static bool build_in_arena(const config_request_t *request, config_plan_t *plan,
                           config_error_t *error)
{
    plan->arena = calloc(1, sizeof(*plan->arena));
    if (plan->arena == NULL)
        return fail_for_memory(error);
    config_builder_t builder = {request, plan->arena, plan, .error = error};
    if (build(&builder))
        return true;
    config_plan_free(plan);
    return false;
}

bool config_plan_build(const config_request_t *request, config_plan_t *plan, config_error_t *error)
{
    *plan = (config_plan_t){.pcontrol = CONFIG_PCONTROL_INT};
    return build_in_arena(request, plan, error);
}

bool config_plan_complete(config_plan_t *plan, const char *set, config_error_t *error)
{
    return build_in_arena(&(config_request_t){.prefix = "", .set = unless_empty(set)}, plan, error);
}

void config_plan_free(config_plan_t *plan)
{
    if (plan->arena != NULL)
        config_arena_clear(plan->arena);
    free(plan->arena);
    *plan = (config_plan_t){0};
}
