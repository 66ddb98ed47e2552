/* The walks of <strata/datatype.h>. */
#ifndef DATATYPE_WALK_H
#define DATATYPE_WALK_H

#include <strata/datatype.h>

#pragma GCC visibility push(hidden)

size_t walk_next(strata_walk_t *walk, strata_run_t *runs, size_t capacity);

/* bytes.c */
MPI_Count walk_pack(strata_walk_t *walk, void *to, MPI_Count bytes);
MPI_Count walk_unpack(strata_walk_t *walk, const void *from, MPI_Count bytes);
MPI_Count walk_offset_of(const strata_walk_t *walk, const void *address);

#pragma GCC visibility pop

#endif
