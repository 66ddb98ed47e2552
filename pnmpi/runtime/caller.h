/* Tells modules of the program's call. */
#ifndef PNMPI_RUNTIME_CALLER_H
#define PNMPI_RUNTIME_CALLER_H

#include "pnmpi/runtime/runtime.h"

/* Has the core note callers, which costs every call a little, if anyone will ask for them. */
void caller_open(const pnmpi_adapter_t *adapters);

/* The process exits, so no call is under way. */
void caller_close(void);

#endif
