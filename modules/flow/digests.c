/* Takes and compares digests. */
#include "digests.h"

#include "flow.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* With a length that is a constant, XXH3 is eight multiplications and no branch. */
#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    CHUNK = 64 * DIGEST_BLOCK,
    FARTHEST_SHIFT = 64 << 10,
};

static inline uint64_t hash_block(const char *block)
{
    return XXH3_64bits(block, DIGEST_BLOCK);
}

/* The factor is odd, so it loses no bit, and blocks that change places change the sum. */
static inline uint64_t keep(uint64_t hash, digest_t *digests, size_t block)
{
    digests[block] = (digest_t)hash;
    return hash * (2 * block + 1);
}

static uint64_t take_packed(const char *data, size_t bytes, digest_t *digests, size_t block)
{
    uint64_t sum = 0;
    for (; bytes >= DIGEST_BLOCK; data += DIGEST_BLOCK, bytes -= DIGEST_BLOCK)
        sum += keep(hash_block(data), digests, block++);
    return bytes > 0 ? sum + keep(XXH3_64bits(data, bytes), digests, block) : sum;
}

static uint64_t take_gathered(strata_walk_t walk, digest_t *digests)
{
    _Alignas(64) char chunk[CHUNK];
    uint64_t sum = 0;
    size_t block = 0;
    for (MPI_Count bytes; (bytes = flow.datatypes->pack(&walk, chunk, CHUNK)) > 0;
         block += CHUNK / DIGEST_BLOCK)
        sum += take_packed(chunk, (size_t)bytes, digests, block);
    return sum;
}

/* Blocks may cut long doubles in two, which would misplace their padding. So each is hashed from
 * the first number that starts in it. */
static MPI_Count number_boundary(strata_walk_t walk, MPI_Count offset)
{
    strata_run_t runs[16];
    walk.offset = offset / walk.type->size * walk.type->size;
    walk.typed = true;
    if (offset >= walk.end ||
        (walk.type->basic != NULL && walk.type->basic->kind != STRATA_CLASS_PAIR))
        return MIN(offset, walk.end);
    for (size_t count; (count = flow.datatypes->next(&walk, runs, 16)) > 0;) {
        for (const strata_run_t *run = runs; run < runs + count; run++) {
            MPI_Count size = run->basic->size;
            if (run->offset + run->bytes * run->blocks >= offset)
                return MIN(walk.end, run->offset + (offset - run->offset + size - 1) / size * size);
        }
    }
    return walk.end;
}

static uint64_t take_padded(strata_walk_t walk, digest_t *digests)
{
    uint64_t sum = 0;
    strata_walk_t part = walk;
    for (size_t block = 0; block < digest_count(walk.end); block++, part.offset = part.end) {
        part.end = number_boundary(walk, (MPI_Count)(block + 1) * DIGEST_BLOCK);
        sum += keep(flow.checksum->hash(part), digests, block);
    }
    return sum;
}

uint64_t digests_take(strata_walk_t walk, digest_t *digests)
{
    char *start;
    if (walk.end == 0)
        return 0;
    digests[digests_size(walk.end) / sizeof(digest_t) - 1] = 0;
    if (walk.type->padded)
        return take_padded(walk, digests);
    if (strata_type_span(walk.type, walk.buffer, walk.end <= walk.type->size ? 1 : 2, &start))
        return take_packed(start, (size_t)walk.end, digests, 0);
    return take_gathered(walk, digests);
}

static int64_t sketch_part(int64_t bytes)
{
    return (bytes + SKETCH_PARTS - 1) / SKETCH_PARTS;
}

/* A change of one byte always changes its part. */
sketch_t sketch_take(strata_walk_t walk)
{
    sketch_t sketch = {0};
    if (walk.end == 0 || walk.type->padded)
        return sketch;
    unsigned char packed[SKETCHED_BYTES];
    const unsigned char *data = packed;
    size_t bytes = (size_t)walk.end, size = (size_t)sketch_part(walk.end);
    if (walk.type->contiguous)
        data = (const unsigned char *)((uintptr_t)walk.buffer + (uintptr_t)walk.type->true_lb);
    else
        flow.datatypes->pack(&walk, packed, SKETCHED_BYTES);
    if (size == 1)
        memcpy(sketch.parts, data, bytes);
    for (size_t part = 0, at = 0; size > 1 && at < bytes; part++) {
        unsigned mixed = 0;
        for (size_t end = MIN(at + size, bytes); at < end; at++)
            mixed = mixed * 5 + data[at];
        sketch.parts[part] = (uint8_t)mixed;
    }
    return sketch;
}

range_t digests_compare(const digest_t *sent, const digest_t *received, int64_t bytes)
{
    int64_t first = 0, end = (int64_t)digest_count(bytes);
    while (end > 0 && sent[end - 1] == received[end - 1])
        end--;
    while (first < end && sent[first] == received[first])
        first++;
    return (range_t){first * DIGEST_BLOCK, MIN(end * DIGEST_BLOCK, bytes)};
}

range_t sketch_compare(sketch_t sent, sketch_t received, int64_t bytes)
{
    int64_t first = 0, end = SKETCH_PARTS;
    while (end > 0 && sent.parts[end - 1] == received.parts[end - 1])
        end--;
    while (first < end && sent.parts[first] == received.parts[first])
        first++;
    return (range_t){MIN(first * sketch_part(bytes), bytes), MIN(end * sketch_part(bytes), bytes)};
}

/* The one block that has this digest, or -1: filler has it in many. */
static int64_t only_block(const digest_t *digests, int64_t bytes, digest_t digest)
{
    int64_t found = -1;
    for (int64_t block = 0; block < bytes / DIGEST_BLOCK; block++) {
        if (digests[block] == digest && found >= 0)
            return -1;
        found = digests[block] == digest ? block : found;
    }
    return found;
}

/* Seeks a block that was sent at every offset near its own. */
static int64_t search_data(digest_t wanted, int64_t offset, strata_walk_t data)
{
    data.offset = MAX(offset - FARTHEST_SHIFT, 0);
    int64_t first = data.offset, shift = 0;
    char *packed = malloc(2 * FARTHEST_SHIFT + DIGEST_BLOCK);
    MPI_Count bytes =
        packed != NULL ? flow.datatypes->pack(&data, packed, 2 * FARTHEST_SHIFT + DIGEST_BLOCK) : 0;
    for (int64_t at = 0; at + DIGEST_BLOCK <= bytes; at++)
        if ((digest_t)hash_block(packed + at) == wanted &&
            (shift == 0 || llabs(first + at - offset) < llabs(shift)))
            shift = first + at - offset;
    free(packed);
    return shift;
}

int64_t digests_find_shift(const digest_t *sent, const digest_t *received, int64_t bytes,
                           range_t wrong, const strata_walk_t *data)
{
    int64_t block = (wrong.first + wrong.end) / 2 / DIGEST_BLOCK;
    if (block >= bytes / DIGEST_BLOCK || sent[block] == received[block])
        return 0;
    int64_t source = only_block(sent, bytes, received[block]);
    if (source >= 0)
        return (block - source) * DIGEST_BLOCK;
    /* Data with a period is found anywhere, and then also where it is right. */
    if (data == NULL || only_block(sent, bytes, sent[block]) != block)
        return 0;
    return search_data(sent[block], block * DIGEST_BLOCK, *data);
}
