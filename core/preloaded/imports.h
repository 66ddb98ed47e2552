/* Binds a layer's references to MPI so that they lead down the chain. */
#ifndef CORE_IMPORTS_H
#define CORE_IMPORTS_H

#include "core/chain/chain.h"
#include "core/entry/stubs.h"

/* Fills in the layer's `own` from its members. */
void imports_read_wrappers(layer_t *layer);

/* The layers below must be loaded. `fresh` says that none of the layer's code has run. */
void imports_bind(layer_t *layer, bool fresh);

/* The trap behind a layer's dlsym. `loading` is the layer whose constructors may be running. */
strata_function_t imports_dlsym(frame_t *frame, const layer_t *loading);

#endif
