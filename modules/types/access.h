/* Finds the objects that the buffers of a call lie in. */
#ifndef TYPES_ACCESS_H
#define TYPES_ACCESS_H

#include "types.h"

/* Checks and counts one buffer, which has `blocks` blocks, of which those are left out whose
 * `peers` entry is MPI_PROC_NULL. `peers` may be NULL. The handles and counts may be wrong. */
void access_check(const char *function, const char *role, const strata_buffer_t *buffer, int blocks,
                  const int *peers);

#endif
