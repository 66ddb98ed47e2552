/* The calls that the core itself must see, at the top of the chain or at its bottom. */
#ifndef CORE_ENDS_H
#define CORE_ENDS_H

#include "core/entry/stubs.h"

/* Comes first. A core that is not `active` has no layer and no record, and sees no call. */
void ends_prepare(bool active);

/* Whether the function initialises, finalises or aborts, so that no layer may miss it. */
bool ends_is_lifecycle(int function);

/* What lies below the last layer: the library's function or the core's. NULL if there is none. */
strata_function_t ends_bottom(int function);

/* Whether the program's calls of it go to ends_enter. */
bool ends_traps(int function);

/* Takes a trapped call of the program's into the chain. Returns as trap_handle does. */
strata_function_t ends_enter(frame_t *frame, int function);

#endif
