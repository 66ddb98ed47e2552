/* Searches runs that may come in any order, and interleave. */
#include "area.h"

#include "flow.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_RUNS = 1 << 16,
    BATCH = 64,
};

void area_clear(area_t *area)
{
    *area = (area_t){.runs = area->runs, .capacity = area->capacity};
}

static bool make_room(area_t *area)
{
    if (area->count + BATCH <= area->capacity)
        return true;
    size_t capacity = 2 * area->capacity + BATCH;
    strata_run_t *larger =
        area->count < MOST_RUNS ? realloc(area->runs, capacity * sizeof(*larger)) : NULL;
    if (larger == NULL)
        return false;
    area->runs = larger;
    area->capacity = capacity;
    return true;
}

static void widen(area_t *area, const strata_run_t *run)
{
    uintptr_t first = (uintptr_t)run->address;
    uintptr_t last = first + (uintptr_t)((run->blocks - 1) * run->stride);
    area->low = area->high == 0 ? MIN(first, last) : MIN(area->low, MIN(first, last));
    area->high = MAX(area->high, MAX(first, last) + (uintptr_t)run->bytes);
}

bool area_add(area_t *area, uintptr_t address, int64_t bytes, int64_t offset)
{
    if (!make_room(area))
        return false;
    strata_run_t *run = &area->runs[area->count];
    if (area->count > 0 && (uintptr_t)run[-1].address + (uintptr_t)run[-1].bytes == address &&
        run[-1].offset + run[-1].bytes == offset) {
        (--run)->bytes += bytes;
    } else {
        *run = (strata_run_t){(char *)address, bytes, .blocks = 1, .offset = offset};
        area->count++;
    }
    widen(area, run);
    return true;
}

bool area_add_walk(area_t *area, strata_walk_t walk)
{
    if (walk.type->contiguous)
        return area_add(area, (uintptr_t)walk.buffer + (uintptr_t)walk.type->true_lb, walk.end, 0);
    while (make_room(area)) {
        size_t count = flow.datatypes->next(&walk, area->runs + area->count, BATCH);
        if (count == 0)
            return true;
        for (; count > 0; count--)
            widen(area, &area->runs[area->count++]);
    }
    return false;
}

void area_cut(area_t *area, uintptr_t low, uintptr_t high)
{
    for (size_t i = area->count; i-- > 0;) {
        strata_run_t run = area->runs[i];
        uintptr_t start = (uintptr_t)run.address, end = start + (uintptr_t)run.bytes;
        if (start >= high || end <= low)
            continue;
        if (start < low)
            area->runs[i].bytes = (MPI_Count)(low - start);
        else
            area->runs[i] = area->runs[--area->count];
        if (end > high && make_room(area))
            area->runs[area->count++] =
                (strata_run_t){(char *)high, (MPI_Count)(end - high), .blocks = 1,
                               .offset = run.offset + (MPI_Count)(high - start)};
    }
    if (area->count == 0)
        area_clear(area);
}

/* The block that is lowest of those that end above `low`; it may be none of the run's. */
static int64_t first_block(const strata_run_t *run, uintptr_t low)
{
    int64_t beyond = (int64_t)(low - (uintptr_t)run->address) - run->bytes;
    if (run->blocks == 1 || run->stride == 0)
        return beyond < 0 ? 0 : -1;
    if (run->stride > 0)
        return beyond < 0 ? 0 : beyond / run->stride + 1;
    return beyond < 0 ? MIN((beyond + 1) / run->stride, run->blocks - 1) : -1;
}

static bool meet(const strata_run_t *run, uintptr_t low, uintptr_t high, piece_t *piece)
{
    int64_t block = first_block(run, low);
    uintptr_t start = (uintptr_t)run->address + (uintptr_t)(block * run->stride);
    if (block < 0 || block >= run->blocks || start >= high)
        return false;
    uintptr_t address = MAX(start, low), end = MIN(start + (uintptr_t)run->bytes, high);
    int64_t bytes = (int64_t)(end - address);
    *piece =
        (piece_t){address, bytes, run->offset + block * run->bytes + (int64_t)(address - start),
                  bytes == run->bytes ? run->blocks - block - 1 : 0, run->stride};
    return true;
}

bool area_find(area_t *area, uintptr_t low, uintptr_t high, piece_t *piece, int64_t *credit)
{
    if (!area_is_near(area, low, high))
        return false;
    bool found = false;
    size_t index = area->latest < area->count ? area->latest : 0;
    for (size_t tried = 0; tried < area->count && high > low; tried++) {
        if (meet(&area->runs[index], low, high, piece)) {
            found = true;
            high = piece->address;
            area->latest = index;
        }
        index = index + 1 < area->count ? index + 1 : 0;
        --*credit;
    }
    return found;
}
