/* Hooks on functions other than MPI's: malloc, memcpy, an OpenMP runtime's. */
#ifndef STRATA_HOOK_H
#define STRATA_HOOK_H

#include <strata/base.h>
#include <strata/record.h>

STRATA_BEGIN_DECLS

#define STRATA_HOOK_IN(owner) (1U << (owner))
#define STRATA_HOOK_EVERYWHERE (~0U)

/* Sends the calls to `symbol` that leave a binary of one of the `owners` (STRATA_HOOK_IN values) to
 * `replacement`, which forwards through `*original`. Calls made by the binary that holds
 * `replacement` are left alone. Binaries that are loaded later are hooked whenever the library has
 * initialised or opened a file. Call it in `open`; a later hook on a symbol runs before an earlier
 * one. Fails with STRATA_ERR_NOT_FOUND if nothing defines the symbol. */
STRATA_API strata_status_t strata_hook(const char *symbol, unsigned owners,
                                       strata_function_t replacement, strata_function_t *original);

/* Takes the place of the function's definition, for a module that must miss no call: those of every
 * binary, its own too, those of binaries that are loaded later, and those through dlsym. Only a
 * call that the defining library makes without its PLT goes unseen. It runs below all hooks of
 * strata_hook. Fails with STRATA_ERR_NOT_FOUND unless a shared library has the first definition. */
STRATA_API strata_status_t strata_hook_definition(const char *symbol, strata_function_t replacement,
                                                  strata_function_t *original);

STRATA_END_DECLS

#endif
