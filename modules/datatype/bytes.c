/* What can be done with the bytes of a walk: copying them, and finding one. */
#include "walk.h"

#include <string.h>

#define ALWAYS_INLINE inline __attribute__((always_inline))

enum {
    BATCH = 64
};

static ALWAYS_INLINE void copy_blocks(const strata_run_t *run, size_t bytes, char *packed, bool out)
{
    uintptr_t address = (uintptr_t)run->address, stride = (uintptr_t)run->stride;
    for (MPI_Count left = run->blocks; left > 0; left--, address += stride, packed += bytes)
        memcpy(out ? packed : (char *)address, out ? (char *)address : packed, bytes);
}

/* The usual sizes are constants, so that a block costs a move and not a call. */
static ALWAYS_INLINE void copy_run(const strata_run_t *run, char *packed, bool out)
{
    if (run->bytes == 4)
        copy_blocks(run, 4, packed, out);
    else if (run->bytes == 8)
        copy_blocks(run, 8, packed, out);
    else if (run->bytes == 16)
        copy_blocks(run, 16, packed, out);
    else
        copy_blocks(run, (size_t)run->bytes, packed, out);
}

static ALWAYS_INLINE MPI_Count copy(strata_walk_t *walk, char *packed, MPI_Count bytes, bool out)
{
    strata_walk_t part = *walk;
    part.typed = false;
    if (bytes < part.end - part.offset)
        part.end = part.offset + bytes;
    strata_run_t runs[BATCH];
    for (size_t count = 0; (count = walk_next(&part, runs, BATCH)) > 0;)
        for (size_t i = 0; i < count; i++)
            copy_run(&runs[i], packed + (runs[i].offset - walk->offset), out);
    MPI_Count copied = part.offset - walk->offset;
    walk->offset = part.offset;
    return copied;
}

MPI_Count walk_pack(strata_walk_t *walk, void *to, MPI_Count bytes)
{
    return copy(walk, to, bytes, true);
}

MPI_Count walk_unpack(strata_walk_t *walk, const void *from, MPI_Count bytes)
{
    return copy(walk, (char *)from, bytes, false);
}

/* Of the first block that has the byte; those of a send may overlap. */
static MPI_Count offset_in(const strata_run_t *run, const void *address)
{
    MPI_Count distance = (MPI_Count)((uintptr_t)address - (uintptr_t)run->address), block = 0;
    if (run->stride > 0 && distance >= run->bytes)
        block = (distance - run->bytes) / run->stride + 1;
    else if (run->stride < 0 && distance < 0)
        block = (distance + 1) / run->stride + 1;
    if (block >= run->blocks)
        return -1;
    distance -= block * run->stride;
    return distance >= 0 && distance < run->bytes ? run->offset + block * run->bytes + distance
                                                  : -1;
}

MPI_Count walk_offset_of(const strata_walk_t *walk, const void *address)
{
    strata_walk_t rest = *walk;
    rest.typed = false;
    strata_run_t runs[BATCH];
    for (size_t count = 0; (count = walk_next(&rest, runs, BATCH)) > 0;) {
        for (size_t i = 0; i < count; i++) {
            MPI_Count offset = offset_in(&runs[i], address);
            if (offset >= 0)
                return offset;
        }
    }
    return -1;
}
