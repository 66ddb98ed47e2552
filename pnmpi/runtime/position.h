/* Keeps the adapters, and knows where a thread stands in the chain. */
#ifndef PNMPI_RUNTIME_POSITION_H
#define PNMPI_RUNTIME_POSITION_H

#include "pnmpi/runtime/runtime.h"

/* "MPI_Send"; NULL for an unknown number. */
const char *position_function_name(int function);

/* Gives the adapters their rows, once entries_link has made them. Returns the newest adapter. */
const pnmpi_adapter_t *position_open(void);

#endif
