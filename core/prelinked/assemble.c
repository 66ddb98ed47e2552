/* Makes the layers from the table that was linked in with them. Their calls are bound already. */
#include "core/chain/assemble.h"

#include "core/chain/message.h"
#include "patcher/prelink_table.h"

#include <stdlib.h>
#include <strata/stack.h>
#include <string.h>

static void *allocate(prelink_kind_t kind, size_t size)
{
    size_t count = 1;
    for (const prelink_row_t *row = strata_prelink_table; row->kind != PRELINK_END; row++)
        count += row->kind == (int)kind;
    return message_need_memory(calloc(count, size));
}

/* Where a layer's rows begin. */
static const prelink_row_t **layer_rows;

static bool is_within(const prelink_row_t *row)
{
    return row->kind >= PRELINK_PCONTROL && row->kind <= PRELINK_SELF;
}

static void read_arguments(const prelink_row_t *row, config_argument_t **arguments, size_t *count)
{
    for (row++; is_within(row); row++) {
        if (row->kind != PRELINK_ARGUMENT)
            continue;
        *arguments = message_need_memory(realloc(*arguments, (*count + 1) * sizeof(**arguments)));
        (*arguments)[(*count)++] =
            (config_argument_t){row->name, row->text, {row->file, row->line}, row[1].text};
    }
}

/* The configuration's checks expect a table of options, if only an empty one. */
static const strata_module_t *with_options(const strata_module_t *module)
{
    static const strata_option_t none[1];
    if (module == NULL || module->options != NULL)
        return module;
    strata_module_t *copy = message_need_memory(malloc(sizeof(*copy)));
    *copy = *module;
    copy->options = none;
    return copy;
}

static void read_layer(const prelink_row_t *row)
{
    layer_rows[chain.plan.layer_count] = row;
    config_layer_t *plan = &chain.plan.layers[chain.plan.layer_count++];
    *plan = (config_layer_t){.name = row->name,
                             .path = row->name,
                             .origin = {row->file, row->line},
                             .stack = chain.plan.stack_count - 1,
                             .entry = row->number,
                             .bypass = true,
                             .module = with_options(row->address)};
    read_arguments(row, &plan->arguments, &plan->argument_count);

    layer_t *layer = chain_add(plan, LAYER_CONFIGURED);
    layer->module = plan->module;
    for (row++; is_within(row); row++) {
        bool shifted;
        plan->pcontrol |= row->kind == PRELINK_PCONTROL;
        plan->bypass &= row->kind != PRELINK_ESSENTIAL;
        if (row->kind == PRELINK_SELF)
            *(layer_t **)row->address = layer;
        if (row->kind == PRELINK_WRAPPER && function_find(row->name, &shifted) != NO_FUNCTION)
            layer->own[function_find(row->name, &shifted)] = (strata_function_t)row->address;
    }
}

/* Before any tool's constructor, which may ask about its layer. */
__attribute__((constructor(101))) static void read_table(void)
{
    config_plan_t *plan = &chain.plan;
    plan->stacks = allocate(PRELINK_STACK, sizeof(*plan->stacks));
    plan->layers = allocate(PRELINK_LAYER, sizeof(*plan->layers));
    layer_rows = allocate(PRELINK_LAYER, sizeof(const prelink_row_t *));
    for (const prelink_row_t *row = strata_prelink_table; row->kind != PRELINK_END; row++) {
        if (row->kind == PRELINK_PLAN) {
            plan->with = row->text;
            plan->pcontrol = (config_pcontrol_t)row->number;
        } else if (row->kind == PRELINK_STACK) {
            config_stack_t *stack = &plan->stacks[plan->stack_count++];
            *stack = (config_stack_t){row->name, {row->file, row->line}, .entry = row->number};
            read_arguments(row, &stack->arguments, &stack->argument_count);
        } else if (row->kind == PRELINK_LAYER) {
            read_layer(row);
        } else if (row->kind == PRELINK_EXTENSION) {
            chain.extension = row->address;
        }
    }
    config_error_t error;
    if (!config_plan_complete(plan, NULL, &error))
        message_fatal(&error);
}

void *strata_layer_symbol(const strata_instance_t *instance, const char *name)
{
    for (const prelink_row_t *row = layer_rows[instance->position] + 1; is_within(row); row++)
        if (row->kind == PRELINK_SYMBOL && strcmp(row->name, name) == 0)
            return row->address;
    return NULL;
}

/* The linker and read_table have left nothing for the rest to do. */

void assemble_layers(void)
{
}

void assemble_begin(void)
{
}

void assemble_code(bool active)
{
    (void)active;
}

strata_function_t assemble_dlsym(frame_t *frame)
{
    frame->integers[0] = 0;
    return NULL;
}

void assemble_clean_up(void)
{
}
