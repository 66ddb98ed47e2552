/* The core's side of strata/stack.h. */
#ifndef CORE_STACK_H
#define CORE_STACK_H

#include <stdbool.h>

/* Makes every table of routes skip the layers that may be bypassed, or lead through them again. */
void stack_routes_switch(bool quiet);

#endif
