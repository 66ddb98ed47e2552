/* What differs between a core that is preloaded and one that is prelinked into the program. Each of
 * core/preloaded/ and core/prelinked/ defines these, and chain/library.h, loader/pin.h and
 * run/zlib.h. */
#ifndef CORE_ASSEMBLE_H
#define CORE_ASSEMBLE_H

#include "core/entry/stubs.h"

/* Runs first in every process, with or without an MPI. */
void assemble_begin(void);

/* Fills in the plan, and adds a layer for each tool. A mistake ends the process. */
void assemble_layers(void);

/* Gives each layer its code, bound to the layers below. */
void assemble_code(bool active);

/* The trap behind a layer's dlsym. Returns as trap_handle does. */
strata_function_t assemble_dlsym(frame_t *frame);

/* Extends a hook to the callers that have no slot to rebind: binaries that are yet to be loaded, or
 * the prelinked program itself. It may fill in `*original`. */
void assemble_hook(const char *symbol, unsigned owners, strata_function_t replacement,
                   strata_function_t *original);

/* Removes the files that assembling has made. */
void assemble_clean_up(void);

#endif
