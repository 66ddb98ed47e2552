/* Hashes for tables and identities. None of them resists an adversary. */
#ifndef STRATA_HASH_H
#define STRATA_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Adds a value to a hash, so that every bit of both bears on all bits of the result. Records hold
 * such hashes, so it never changes. */
static inline uint64_t strata_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return (hash ^ hash >> 29) + 1;
}

/* The place of a key, such as a pointer, in a table of 2^bits places. `bits` is from 1. */
static inline size_t strata_spread(uint64_t key, unsigned bits)
{
    return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits));
}

#endif
