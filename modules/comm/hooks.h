/* The hooks on the calls that make and free communicators, windows and files. */
#ifndef COMM_HOOKS_H
#define COMM_HOOKS_H

#include <strata/operations.h>

strata_call_hook_t hook_for(const strata_signature_t *function);

#endif
