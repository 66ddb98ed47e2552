/* XXH3 of data in the order of its type map. Equal bytes hash alike whatever their layout. */
#ifndef CHECKSUM_HASH_H
#define CHECKSUM_HASH_H

#include <strata/datatype.h>

#pragma GCC visibility push(hidden)

/* Chooses the vector instructions. */
void hash_open(void);

uint64_t hash_bytes(const void *bytes, size_t size);

/* Of the rest of the walk, every byte as it is. */
uint64_t hash_walk_raw(strata_walk_t walk);

/* The same, but the padding of a long double counts as zeros, since libraries need not copy it. So
 * where one side's type is `padded` and the other's is not (MPI_BYTE, MPI_PACKED), a difference
 * proves nothing. The walk must not start inside a number. */
uint64_t hash_walk(strata_walk_t walk);

/* hash_walk of a buffer's first `bytes`. `type` may be NULL if that is 0. */
static inline uint64_t hash_data(const strata_type_t *type, const void *buffer, MPI_Count bytes)
{
    if (type == NULL || bytes == 0)
        return hash_bytes("", 0);
    if (type->contiguous && !type->padded)
        return hash_bytes((const void *)((uintptr_t)buffer + (uintptr_t)type->true_lb),
                          (size_t)bytes);
    return hash_walk((strata_walk_t){.type = type, .buffer = buffer, .end = bytes});
}

#pragma GCC visibility pop

#endif
