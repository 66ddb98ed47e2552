/* A short hash of each block of some data, by which its receiver can say where it went wrong. */
#ifndef FLOW_DIGESTS_H
#define FLOW_DIGESTS_H

#include "half.h"

#pragma GCC visibility push(hidden)

enum {
    DIGEST_BLOCK = 128,
    SKETCH_PARTS = 8,
    SKETCHED_BYTES = 256, /* a message up to this size has a sketch in its header instead */
};

typedef uint32_t digest_t;

/* One byte for each eighth of a short message. */
typedef struct sketch {
    uint8_t parts[SKETCH_PARTS];
} sketch_t;

static inline size_t digest_count(int64_t bytes)
{
    return (size_t)((bytes + DIGEST_BLOCK - 1) / DIGEST_BLOCK);
}

/* Their size with the zeros that make it a multiple of 8. */
static inline size_t digests_size(int64_t bytes)
{
    return (digest_count(bytes) + 1) / 2 * 2 * sizeof(digest_t);
}

/* Of a walk from its start. It fills digests_size bytes, and returns a hash of all the data. */
uint64_t digests_take(strata_walk_t walk, digest_t *digests);
sketch_t sketch_take(strata_walk_t walk);

/* Both give the range from the first block that differs to the last, which is empty if none does.
 */
range_t digests_compare(const digest_t *sent, const digest_t *received, int64_t bytes);
range_t sketch_compare(sketch_t sent, sketch_t received, int64_t bytes);

/* By how much later than it should the data in the `wrong` range has come, or 0 if it is not known
 * to be the message's. Without the `data` itself, only multiples of a block are found. */
int64_t digests_find_shift(const digest_t *sent, const digest_t *received, int64_t bytes,
                           range_t wrong, const strata_walk_t *data);

#pragma GCC visibility pop

#endif
