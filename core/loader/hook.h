/* Applies the hooks of strata/hook.h. */
#ifndef CORE_HOOK_H
#define CORE_HOOK_H

#include "core/loader/image.h"

#include <strata/hook.h>

/* For the core's own hooks, which must call only `*original`. As strata_hook, but hook_apply_all
 * completes several in one pass, and they reach further. */
void hook_add(const char *symbol, unsigned owners, strata_function_t replacement,
              strata_function_t *original);
void hook_apply_all(void);

/* Hooks a binary that has just been found. The caller holds the link lock. */
void hook_apply(const image_t *image, strata_owner_t owner);

#endif
