/* The library's own world, against which groups are translated. The world model and each session
 * give access to it for as long as they live. */
#ifndef COMM_WORLD_H
#define COMM_WORLD_H

#include "group.h"

/* For a call of the kind INIT that has succeeded. Returns whether nothing was up before it. */
bool world_enter(const strata_call_t *call);

/* Before a call of the kind FINALIZE. Returns whether it ends the last that was up. */
bool world_leave(const strata_call_t *call);

/* Translates the first `size` members: where a topology leaves ranks out, MPICH 5.0 keeps them in
 * the communicator's group. Frees the handle. NULL without memory, or if the library is not up. */
group_t *world_translate(MPI_Group handle, int size);

#endif
