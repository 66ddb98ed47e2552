/* While MPI is being finalised, tools gather their reports. This keeps that traffic from the tools
 * below, by pointing every layer's references past those that may be bypassed. */
#ifndef CORE_BYPASS_H
#define CORE_BYPASS_H

#include "core/entry/stubs.h"

/* Around the program's call that finalises, on its thread. */
void bypass_begin(void);
void bypass_end(void);

/* The library has finalised: a tool that does so again must not reach the tools below. */
void bypass_finalized(void);

/* Makes a call of the program's, such as one from an attribute's callback, with the whole chain in
 * place. Returns as trap_handle does. */
strata_function_t bypass_enter(frame_t *frame, strata_function_t top);

#endif
