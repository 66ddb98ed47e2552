/* Operations on sets of ranks. */
#include "tool/report/base/ranks.h"

#include "tool/report/base/heap.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    PHRASE_RANGES = 6,
    SAMPLE_RANGES = 3, /* of a set that has more */
    RANGE_TEXT_SIZE = sizeof(",4294967295-4294967295"),
};

/* The index of the first range that ends at `rank` or later. */
static size_t search(const ranks_t *set, uint32_t rank)
{
    size_t low = 0, high = set->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (set->ranges[middle].last < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* No range of the set may start after this one. */
static void append(ranks_t *set, rank_range_t range)
{
    if (set->count == 0 || range.first > set->ranges[set->count - 1].last + 1)
        HEAP_PUSH(set->ranges, set->count) = range;
    else if (range.last > set->ranges[set->count - 1].last)
        set->ranges[set->count - 1].last = range.last;
}

static bool can_append(const ranks_t *set, uint32_t first)
{
    return set->count == 0 || set->ranges[set->count - 1].first <= first;
}

/* Only the ranges after the first new rank move, so merging nodes in order takes linear time. */
void ranks_merge(ranks_t *into, const ranks_t *from)
{
    size_t kept =
        can_append(into, ranks_first(from)) ? into->count : search(into, ranks_first(from));
    size_t moved = into->count - kept;
    rank_range_t *tail = moved > 0 ? heap_copy(into->ranges + kept, moved * sizeof(*tail)) : NULL;
    into->count = kept;
    for (size_t i = 0, k = 0; i < moved || k < from->count;) {
        if (i < moved && (k >= from->count || tail[i].first < from->ranges[k].first))
            append(into, tail[i++]);
        else
            append(into, from->ranges[k++]);
    }
    free(tail);
}

void ranks_add(ranks_t *set, uint32_t rank)
{
    if (rank == RANK_UNKNOWN)
        return;
    if (can_append(set, rank))
        append(set, (rank_range_t){rank, rank});
    else
        ranks_merge(set, &(ranks_t){&(rank_range_t){rank, rank}, 1});
}

void ranks_pile(ranks_t *pile, rank_range_t range)
{
    if (can_append(pile, range.first))
        append(pile, range);
    else
        HEAP_PUSH(pile->ranges, pile->count) = range;
}

void ranks_pile_all(ranks_t *pile, const ranks_t *from)
{
    for (size_t i = 0; i < from->count; i++)
        ranks_pile(pile, from->ranges[i]);
}

static int by_first(const void *a, const void *b)
{
    return ORDER(((const rank_range_t *)a)->first, ((const rank_range_t *)b)->first);
}

void ranks_sort(ranks_t *pile)
{
    ranks_t set = {0};
    heap_sort(pile->ranges, pile->count, sizeof(rank_range_t), by_first);
    for (size_t i = 0; i < pile->count; i++)
        append(&set, pile->ranges[i]);
    free(pile->ranges);
    *pile = set;
}

void ranks_free(ranks_t *set)
{
    free(set->ranges);
    *set = (ranks_t){0};
}

static bool meets(const ranks_t *set, rank_range_t range)
{
    size_t index = search(set, range.first);
    return index < set->count && set->ranges[index].first <= range.last;
}

bool ranks_contain(const ranks_t *set, uint32_t rank)
{
    return meets(set, (rank_range_t){rank, rank});
}

bool ranks_overlap(const ranks_t *a, const ranks_t *b)
{
    const ranks_t *small = a->count < b->count ? a : b, *large = small == a ? b : a;
    for (size_t i = 0; i < small->count; i++)
        if (meets(large, small->ranges[i]))
            return true;
    return false;
}

uint64_t ranks_size(const ranks_t *set)
{
    uint64_t size = 0;
    for (size_t i = 0; i < set->count; i++)
        size += set->ranges[i].last - set->ranges[i].first + 1;
    return size;
}

uint32_t ranks_first(const ranks_t *set)
{
    return set->count > 0 ? set->ranges[0].first : RANK_UNKNOWN;
}

ranks_t ranks_complement(const ranks_t *set, uint32_t size)
{
    ranks_t others = {0};
    uint32_t next = 0;
    for (size_t i = 0; i < set->count && set->ranges[i].first < size; i++) {
        if (set->ranges[i].first > next)
            append(&others, (rank_range_t){next, set->ranges[i].first - 1});
        next = set->ranges[i].last + 1;
    }
    if (next < size)
        append(&others, (rank_range_t){next, size - 1});
    return others;
}

ranks_t ranks_within(const ranks_t *set, const ranks_t *other)
{
    const ranks_t *small = set->count < other->count ? set : other;
    const ranks_t *large = small == set ? other : set;
    ranks_t both = {0};
    for (size_t i = 0; i < small->count; i++) {
        rank_range_t range = small->ranges[i];
        for (size_t k = search(large, range.first);
             k < large->count && large->ranges[k].first <= range.last; k++)
            append(&both, (rank_range_t){MAX(range.first, large->ranges[k].first),
                                         MIN(range.last, large->ranges[k].last)});
    }
    return both;
}

ranks_t ranks_outside(const ranks_t *set, const ranks_t *other)
{
    ranks_t allowed = ranks_complement(other, RANK_UNKNOWN), rest = ranks_within(set, &allowed);
    ranks_free(&allowed);
    return rest;
}

char *ranks_text(const ranks_t *set)
{
    char *text = heap_zeroed(set->count * RANGE_TEXT_SIZE + 1);
    char *end = text;
    for (size_t i = 0; i < set->count; i++) {
        const rank_range_t *range = &set->ranges[i];
        end += sprintf(end, "%s%" PRIu32, i > 0 ? "," : "", range->first);
        if (range->last > range->first)
            end += sprintf(end, "-%" PRIu32, range->last);
    }
    return text;
}

/* "1,048,576", as the report writes its other counts. */
static void append_count(char **text, uint64_t count)
{
    if (count >= 1000)
        append_count(text, count / 1000);
    heap_append(text, count >= 1000 ? ",%03u" : "%u", (unsigned)(count % 1000));
}

const char *ranks_phrase(const ranks_t *set, pool_t *pool)
{
    uint64_t size = ranks_size(set);
    if (size == 0)
        return "a process of unknown rank";

    bool whole = set->count <= PHRASE_RANGES;
    char *listed = ranks_text(&(ranks_t){set->ranges, whole ? set->count : SAMPLE_RANGES});
    char *text = NULL;
    if (whole) {
        text = heap_format("rank%s %s", size > 1 ? "s" : "", listed);
    } else {
        append_count(&text, size);
        heap_append(&text, " ranks (%s,...)", listed);
    }
    free(listed);
    return pool_take(pool, text);
}
