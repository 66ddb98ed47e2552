/* A library that stands in for memcpy may act on who called it, and would see our hook as that. So
 * the hook jumps to it and never gets control back, and the copy is judged at the thread's next
 * movement, mark or return from MPI. */
#ifndef FLOW_DEFERRAL_H
#define FLOW_DEFERRAL_H

#include "trace.h"

#pragma GCC visibility push(hidden)

/* Whether this function is to be entered by a jump. */
bool deferral_suits(const void *function);

/* Keeps a movement that is about to be made, with the bytes that its target should get. `watched`
 * more follow those, in case it goes on too far. */
void deferral_add(const movement_t *movement, const char *right, size_t watched);

#pragma GCC visibility pop

#endif
