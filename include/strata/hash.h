/* A hash for tables and identities. It does not resist an adversary. */
#ifndef STRATA_HASH_H
#define STRATA_HASH_H

#include <stdint.h>

/* Adds a value to a hash, so that every bit of both bears on all bits of the result. The finaliser
 * is SplitMix64's. Summaries hold such hashes, so it never changes. */
static inline uint64_t strata_mix(uint64_t hash, uint64_t value)
{
    uint64_t bits = hash * UINT64_C(0x9e3779b97f4a7c15) + value + 1;
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

#endif
