/* Which layout each handle stands for. */
#ifndef DATATYPE_REGISTRY_H
#define DATATYPE_REGISTRY_H

#include "layout.h"

#pragma GCC visibility push(hidden)

bool registry_open(void);

/* After the library's first initialisation, and before its last finalisation. */
void registry_start(void);
void registry_stop(void);

/* As in <strata/datatype.h>. */
strata_type_state_t registry_state(MPI_Datatype handle);
const strata_type_t *registry_find(MPI_Datatype handle);
const strata_type_t *registry_learn(MPI_Datatype handle);

/* For a type that a recipe names: held for the caller, or NULL. */
layout_t *registry_layout_of(MPI_Datatype handle);

/* A constructor has returned the handle. It takes over the hold on `layout`, which may be NULL. */
void registry_created(MPI_Datatype handle, layout_t *layout);

/* A query has returned the handle, which may be new, or one more reference to an old one. */
void registry_returned(MPI_Datatype handle);

void registry_committed(MPI_Datatype handle);

/* The program gives up one reference. If that was the last, the caller gets the hold on the layout.
 */
layout_t *registry_free(MPI_Datatype handle);

/* Visits the derived types that have a handle, under the lock. */
void registry_each(void (*visit)(MPI_Datatype handle, const layout_t *layout, void *context),
                   void *context);

#pragma GCC visibility pop

#endif
