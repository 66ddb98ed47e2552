/* Applies the hooks of strata/hook.h. */
#ifndef CORE_HOOK_H
#define CORE_HOOK_H

#include "core/loader/image.h"

#include <strata/hook.h>

/* The two halves of strata_hook, so that several hooks take one pass. The caller of any of these
 * holds the link lock. */
strata_status_t hook_add(const char *symbol, unsigned owners, strata_function_t replacement,
                         strata_function_t *original);
void hook_apply_all(void);

/* Hooks a binary that has just been found. */
void hook_apply(const image_t *image, strata_owner_t owner);

#endif
