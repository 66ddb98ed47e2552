/* The state of one tool's adapter. */
#ifndef PNMPI_ADAPTER_ADAPTER_H
#define PNMPI_ADAPTER_ADAPTER_H

#include "pnmpi/runtime/runtime.h"

#pragma GCC visibility push(hidden)

extern pnmpi_adapter_t adapter_state;
extern strata_function_t adapter_wrappers[FUNCTIONS];

/* The state, attached to the runtime even if a constructor of the tool's asks before ours has run.
 * In libpnmpi, which has the service functions too, it is NULL. */
pnmpi_adapter_t *adapter_get(void);

#pragma GCC visibility pop

#endif
