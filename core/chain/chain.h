/* The layers of this process, and where a call goes from each. */
#ifndef CORE_CHAIN_H
#define CORE_CHAIN_H

#include "config/plan.h"
#include "core/entry/function.h"
#include "core/loader/image.h"
#include "patcher/pnmpi_use.h"

typedef enum layer_source {
    LAYER_CONFIGURED,
    LAYER_LINKED, /* came with the program, and would have been called without Strata */
    LAYER_AHEAD,  /* the same, but the program calls it directly, as it precedes us */
} layer_source_t;

struct strata_instance {
    const config_layer_t *plan;
    layer_source_t source;
    size_t position;
    const strata_module_t *module; /* NULL for a plain tool */
    image_t *members;              /* its file, then the libraries that make MPI calls for it */
    size_t member_count;
    pnmpi_use_t pnmpi;
    const image_t *adapter;           /* the member that gives it PnMPI's interface, or NULL */
    strata_function_t own[FUNCTIONS]; /* its wrappers */
};

typedef strata_instance_t layer_t;

typedef struct chain {
    config_plan_t plan;
    layer_t **layers; /* stack by stack, each from the program down */
    size_t count;
    size_t unconfigured;              /* how many of the first are not in the plan */
    const strata_module_t *extension; /* a module with no layer, which serves PnMPI's modules */
} chain_t;

extern chain_t chain;

/* Whether nothing at all wants to hear of the program's calls. */
static inline bool chain_is_empty(void)
{
    return chain.count == 0 && chain.extension == NULL;
}

/* Appends a layer that has no code yet. */
layer_t *chain_add(const config_layer_t *plan, layer_source_t source);

/* The position of a stack's top layer. */
size_t chain_first(size_t stack);

/* The first wrapper of `function` at or below `position` in the stack; else the end of the chain.
 * With `quiet`, layers that may be bypassed are. NULL if the library lacks the function. */
strata_function_t chain_from(size_t stack, size_t position, int function, bool quiet);

/* The same, from the top of a stack that the program's calls reach through us. */
strata_function_t chain_top(size_t stack, int function);

/* Where a query goes that only the layers which translate handles may see. */
strata_function_t chain_query(int function);

/* What the layer's PMPI_X means. */
strata_function_t chain_next(const layer_t *layer, int function, bool quiet);

/* The layer that has this code as a member, or NULL. */
layer_t *chain_layer_of(const void *address);

/* The same for an image. */
layer_t *chain_owner_of(const image_t *image);

#endif
