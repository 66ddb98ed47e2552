/* Gives each layer and each `stack` line its handle. */
#include "pnmpi/runtime/entries.h"

#include <pthread.h>
#include <stdlib.h>

pnmpi_row_t *pnmpi_starts;
unsigned pnmpi_start_count;

static entry_t *entries;
static int entry_count;
static int *handles; /* by position */

static size_t stack_end(size_t stack)
{
    const strata_stack_info_t *info = strata_stack_info(stack);
    return info != NULL ? info->first + info->count : 0;
}

static void add_layers(void)
{
    const strata_layer_info_t *layer;
    for (size_t position = 0; (layer = strata_layer_info(position)) != NULL; position++) {
        /* A preset is one line, and several layers. */
        bool has_line = layer->entry >= 0 && entries[layer->entry].layer == NULL;
        handles[position] = has_line ? layer->entry : entry_count++;
        entries[handles[position]] = (entry_t){
            .layer = layer, .stack = layer->stack, .start = position, .name = layer->module};
    }
}

/* A stack's handle leads to its top, also if a provider was added above its first module. */
static void add_stacks(void)
{
    const strata_stack_info_t *info;
    for (size_t stack = 1; (info = strata_stack_info(stack)) != NULL; stack++) {
        entries[info->entry] = (entry_t){.line = info, .stack = stack, .start = stack_end(stack)};
        if (entries[info->entry + 1].layer != NULL)
            entries[info->entry + 1].start = info->first;
    }
}

static void number(void)
{
    int last = -1;
    size_t layers = 0, stacks = 0;
    for (const strata_layer_info_t *layer; (layer = strata_layer_info(layers)) != NULL; layers++)
        last = layer->entry > last ? layer->entry : last;
    for (const strata_stack_info_t *stack; (stack = strata_stack_info(stacks)) != NULL; stacks++)
        last = stack->entry > last ? stack->entry : last;

    entries = calloc((size_t)last + 2 + layers, sizeof(*entries));
    handles = calloc(layers + 1, sizeof(*handles));
    if (entries == NULL || handles == NULL)
        return;
    for (entry_count = 0; entry_count < last + 2; entry_count++)
        entries[entry_count] = (entry_t){.stack = stacks - 1, .start = layers};
    add_layers();
    add_stacks();
}

entry_t *entries_at(int handle)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    /* A program that opens its MPI library late has no chain until then. */
    if (strata_stack_info(0) == NULL)
        return NULL;
    pthread_once(&once, number);
    return handle >= 0 && handle < entry_count ? &entries[handle] : NULL;
}

entry_t *entries_get(int handle)
{
    entry_t *entry = entries_at(handle);
    return entry != NULL && (entry->layer != NULL || entry->line != NULL) ? entry : NULL;
}

int entries_handle_of(size_t position)
{
    return entries_at(0) != NULL ? handles[position] : -1;
}

pnmpi_row_t entries_end_of(size_t stack)
{
    return strata_stack_routes(stack, stack_end(stack));
}

/* Each entry's row is a table of its own, so that a position tells which entry it is. */
static pnmpi_row_t row_below(const entry_t *entry)
{
    if (entry->layer != NULL)
        return strata_stack_routes(entry->stack, entry->layer->position + 1);
    if (entry->line != NULL)
        return strata_stack_routes(entry->stack, entry->line->first);
    return strata_stack_routes(entry->stack, entry->start + 1);
}

bool entries_link(void)
{
    if (entries_at(0) == NULL)
        return strata_stack_info(0) == NULL;
    pnmpi_starts = calloc((size_t)entry_count, sizeof(*pnmpi_starts));
    for (int handle = 0; pnmpi_starts != NULL && handle < entry_count; handle++) {
        entry_t *entry = &entries[handle];
        entry->below = row_below(entry);
        pnmpi_starts[handle] = strata_stack_routes(entry->stack, entry->start);
        if (entry->below == NULL || pnmpi_starts[handle] == NULL ||
            entries_end_of(entry->stack) == NULL)
            return false;
        pnmpi_start_count++;
    }
    return pnmpi_starts != NULL;
}
