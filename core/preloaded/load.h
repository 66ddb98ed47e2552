/* Loads a configured layer as an instance with its own globals. */
#ifndef CORE_LOAD_H
#define CORE_LOAD_H

#include "core/chain/chain.h"

/* The layers below it must be loaded. A failure ends the process. */
void load_layer(layer_t *layer);

/* The layer that is being loaded, or NULL. */
const layer_t *load_current(void);

#endif
