/* The quick way through long vectors: one right answer is much cheaper than the set of them all. */
#ifndef CHECKSUM_REDUCTION_STRETCH_H
#define CHECKSUM_REDUCTION_STRETCH_H

#include "reduction.h"

enum {
    STRETCH = 256
};

/* Whether STRETCH elements of the result, from `first`, are bit for bit what the machine's own
 * arithmetic gives from left to right. False proves nothing. */
bool stretch_matches(const reduction_t *reduction, const operand_t *operands, size_t operand_count,
                     size_t first, const char *result);

#endif
