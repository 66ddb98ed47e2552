/* What the stubs read and write. */
#include "core/entry/stubs.h"

#include <strata/chain.h>

STRATA_THREAD_LOCAL strata_caller_t strata_caller = {.function = NO_FUNCTION};

strata_function_t stub_heads[FUNCTIONS];
strata_function_t stub_gates[C_FUNCTIONS];
strata_function_t stub_helpers[C_FUNCTIONS];
