/* The pieces of memory that the program has annotated, and those that MPI has allocated for it. */
#ifndef TYPES_POOLS_H
#define TYPES_POOLS_H

#include "object.h"

void pools_open(void);

/* As <strata/annotate.h> has them. */
void pools_annotate(const volatile void *start, size_t size, const void *witness);
void pools_forget(const volatile void *start, size_t size);

/* For MPI_Alloc_mem and MPI_Free_mem. */
void pools_add_block(const void *start, size_t size, uint32_t site);
void pools_free_block(const void *start);

bool pools_find(uintptr_t address, object_t *object);

#endif
