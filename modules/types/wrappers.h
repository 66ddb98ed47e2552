/* Sees through the program's wrappers of the allocator, such as xmalloc, which `strata cc` lists.
 */
#ifndef TYPES_WRAPPERS_H
#define TYPES_WRAPPERS_H

#include <strata/base.h>

/* Reads those of the program itself, and says whether it has any. */
bool wrappers_open(void);

/* For a hook of the allocator: the first return address outside all wrappers. `stack` is the stack
 * pointer of the frame that `caller` returns to. */
uintptr_t wrappers_skip(uintptr_t caller, uintptr_t stack);

#endif
