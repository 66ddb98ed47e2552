/* Works out where calls go. It runs while the chain is linked, and not per call. */
#include "core/chain/chain.h"

#include "config/kept.h"
#include "core/chain/ends.h"
#include "core/chain/fortran.h"
#include "core/chain/message.h"
#include "core/chain/pcontrol.h"
#include "core/entry/stubs.h"

#include <stdlib.h>
#include <strata/chain.h>

chain_t chain;

layer_t *chain_add(const config_layer_t *plan, layer_source_t source)
{
    layer_t *layer = message_need_memory(calloc(1, sizeof(*layer)));
    layer->plan = plan;
    layer->source = source;
    layer->position = chain.count;
    chain.layers =
        message_need_memory(realloc(chain.layers, (chain.count + 1) * sizeof(layer_t *)));
    chain.layers[chain.count++] = layer;
    return layer;
}

size_t chain_first(size_t stack)
{
    return stack == 0 ? 0 : chain.unconfigured + chain.plan.stacks[stack].first;
}

/* A module's private traffic skips all that may be bypassed; an upper tool's, a little less. */
static strata_function_t search(size_t stack, size_t position, int function, bool quiet,
                                bool private)
{
    quiet = quiet && !ends_is_lifecycle(function);
    for (; position < chain.count && chain.layers[position]->plan->stack == stack; position++) {
        const layer_t *layer = chain.layers[position];
        if (layer->own[function] != NULL && layer->source != LAYER_AHEAD &&
            !(quiet && layer->plan->bypass &&
              (private || !config_layer_is_kept(&chain.plan, layer->plan))))
            return layer->own[function];
    }
    return function < C_FUNCTIONS ? ends_bottom(function) : fortran_bottom(function);
}

strata_function_t chain_from(size_t stack, size_t position, int function, bool quiet)
{
    return search(stack, position, function, quiet, false);
}

strata_function_t chain_top(size_t stack, int function)
{
    return chain_from(stack, chain_first(stack), function, false);
}

strata_function_t chain_query(int function)
{
    return search(0, 0, function, true, true);
}

strata_function_t chain_next(const layer_t *layer, int function, bool quiet)
{
    if (layer->source == LAYER_AHEAD && !quiet) {
        for (size_t i = layer->position + 1; i < chain.unconfigured; i++)
            if (chain.layers[i]->source == LAYER_AHEAD && chain.layers[i]->own[function] != NULL)
                return chain.layers[i]->own[function];
        return stub_entry(function);
    }
    if (function == FUNCTION_MPI_Pcontrol)
        return (strata_function_t)strata_bottom_MPI_Pcontrol;
    return chain_from(layer->plan->stack, layer->position + 1, function, quiet);
}

strata_function_t strata_function_quiet(const strata_instance_t *self, const char *name)
{
    int function = strata_function_id(name);
    if (function == NO_FUNCTION)
        return NULL;
    return function == FUNCTION_MPI_Pcontrol
               ? chain_next(self, function, true)
               : search(self->plan->stack, self->position + 1, function, true, true);
}

layer_t *chain_layer_of(const void *address)
{
    for (size_t i = 0; i < chain.count; i++)
        for (size_t m = 0; m < chain.layers[i]->member_count; m++)
            if (image_holds(&chain.layers[i]->members[m], address))
                return chain.layers[i];
    return NULL;
}

layer_t *chain_owner_of(const image_t *image)
{
    return chain_layer_of(image->dynamic);
}
