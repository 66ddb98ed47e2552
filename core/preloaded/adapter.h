/* Connects a tool that uses PnMPI's interface to its adapter. patcher/pnmpi_use.h has the rules. */
#ifndef CORE_ADAPTER_H
#define CORE_ADAPTER_H

#include "core/chain/chain.h"
#include "patcher/elf_file.h"

pnmpi_use_t adapter_use_of(const elf_file_t *tool);

/* Tells the member that was loaded from `path`, which may be NULL, whom it serves. */
void adapter_attach(layer_t *layer, const char *path);

/* Where calls enter the layer's wrapper. */
strata_function_t adapter_wrapper(const layer_t *layer, int function, strata_function_t wrapper);

/* The adapter's function that the layer means by this name, or NULL. */
strata_function_t adapter_import(const layer_t *layer, const char *name);

#endif
