/* Lays the two halves of a message side by side. */
#include "half.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    LOOKS_PER_STEP = 64
};

static range_t *ranges;
static size_t range_count, capacity;

/* Only data counts, and a range that finds no room is left out. */
static void add_range(int64_t first, int64_t end)
{
    if (end <= 0)
        return;
    if (range_count == capacity) {
        range_t *larger = realloc(ranges, (2 * capacity + 16) * sizeof(*larger));
        if (larger == NULL)
            return;
        ranges = larger;
        capacity = 2 * capacity + 16;
    }
    ranges[range_count++] = (range_t){MAX(first, 0), end};
}

static int by_first(const void *left, const void *right)
{
    const range_t *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

/* Makes them ascending and apart, and returns their bytes. */
static int64_t unite(void)
{
    size_t sorted = 1;
    while (sorted < range_count && ranges[sorted - 1].first <= ranges[sorted].first)
        sorted++;
    if (sorted < range_count)
        qsort(ranges, range_count, sizeof(*ranges), by_first);
    size_t kept = 0;
    for (size_t i = 0; i < range_count; i++) {
        if (kept > 0 && ranges[i].first <= ranges[kept - 1].end)
            ranges[kept - 1].end = MAX(ranges[kept - 1].end, ranges[i].end);
        else
            ranges[kept++] = ranges[i];
    }
    range_count = kept;
    int64_t bytes = 0;
    for (size_t i = 0; i < kept; i++)
        bytes += ranges[i].end - ranges[i].first;
    return bytes;
}

/* The sender's steps are searched from `*latest` on, which is where the neighbour's match was. */
static void link_step(const step_t *taken, const half_t *sent, size_t *latest, int64_t *looks)
{
    int64_t missing = taken->bytes;
    size_t index = *latest;
    for (size_t tried = 0; tried < sent->count && missing > 0 && --*looks > 0; tried++) {
        const step_t *put = &sent->steps[index];
        int64_t first = MAX(put->offset, taken->offset), end = MIN(step_end(put), step_end(taken));
        if (first < end &&
            same_spot(step_spot(put, END_TO, first), step_spot(taken, END_FROM, first))) {
            add_range(first, end);
            missing -= end - first;
            *latest = index;
        }
        index = index + 1 < sent->count ? index + 1 : 0;
    }
}

int64_t link_bytes(const half_t *received, const half_t *sent)
{
    size_t latest = 0;
    int64_t looks =
        sent != NULL ? LOOKS_PER_STEP * (int64_t)(received->count + sent->count + 64) : 0;
    range_count = 0;
    for (size_t i = received->count; i-- > 0;) {
        const step_t *step = &received->steps[i];
        bool last = step->flags & STEP_LAST;
        if (sent == NULL && last)
            add_range(step->offset, step_end(step));
        else if (sent != NULL && (last || !received->whole))
            link_step(step, sent, &latest, &looks);
    }
    return unite();
}

bool link_find_gap(const half_t *half, end_t end, int64_t bytes, range_t *gap)
{
    range_count = 0;
    for (const step_t *step = half->steps; step < half->steps + half->count; step++)
        if (step->primitive != PRIMITIVE_NONE && step->spots[end].space == SPACE_BUFFER)
            add_range(step->offset, step_end(step));
    int64_t moved = unite();
    if (half->overflow || moved == 0 || moved >= bytes)
        return false;
    *gap = ranges[0].first > 0
               ? (range_t){0, ranges[0].first}
               : (range_t){ranges[0].end, range_count > 1 ? ranges[1].first : bytes};
    return gap->end - gap->first == bytes - moved;
}
