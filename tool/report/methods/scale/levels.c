/* Keeps values exact while they are few, and then drops their last binary digits. */
#include "tool/report/methods/scale/levels.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static uint64_t rounded(uint64_t value, uint32_t coarseness)
{
    uint32_t unused = value != 0 ? (uint32_t)__builtin_clzll(value) : 64;
    uint32_t dropped = coarseness > unused ? coarseness - unused : 0;
    return value >> dropped << dropped;
}

static void absorb(level_t *into, const level_t *from)
{
    into->low = MIN(into->low, from->low);
    into->high = MAX(into->high, from->high);
    ranks_merge(&into->ranks, &from->ranks);
}

static void coarsen(levels_t *levels)
{
    uint32_t coarseness = ++levels->coarseness, kept = 0;
    for (uint32_t i = 0; i < levels->count; i++) {
        level_t *level = &levels->items[i], *last = kept > 0 ? &levels->items[kept - 1] : NULL;
        if (last != NULL && rounded(last->low, coarseness) == rounded(level->low, coarseness)) {
            absorb(last, level);
            ranks_free(&level->ranks);
        } else {
            levels->items[kept++] = *level;
        }
    }
    levels->count = kept;
}

static void insert(levels_t *levels, const level_t *level)
{
    uint64_t key = rounded(level->low, levels->coarseness);
    uint32_t at = 0;
    while (at < levels->count && rounded(levels->items[at].low, levels->coarseness) < key)
        at++;
    if (at == levels->count || rounded(levels->items[at].low, levels->coarseness) != key) {
        levels->items = heap_resize(levels->items, (levels->count + 1) * sizeof(level_t));
        memmove(&levels->items[at + 1], &levels->items[at],
                (levels->count++ - at) * sizeof(level_t));
        levels->items[at] = (level_t){.low = level->low, .high = level->high};
    }
    absorb(&levels->items[at], level);
    while (levels->count > LEVEL_LIMIT)
        coarsen(levels);
}

void levels_add(levels_t *levels, uint64_t value, uint32_t rank)
{
    insert(levels, &(level_t){value, value, {&(rank_range_t){rank, rank}, 1}});
}

void levels_merge(levels_t *into, const levels_t *from)
{
    while (into->coarseness < from->coarseness)
        coarsen(into);
    for (uint32_t i = 0; i < from->count; i++)
        insert(into, &from->items[i]);
}

void levels_archive(archive_t *archive, levels_t *levels)
{
    ARCHIVE_BELOW(archive, levels->coarseness, 64);
    uint32_t count = (uint32_t)archive_below(archive, levels->count, LEVEL_LIMIT + 1);
    for (uint32_t i = 0; i < count && !archive_failed(archive); i++) {
        level_t level = archive->reading ? (level_t){0} : levels->items[i];
        ARCHIVE_BELOW(archive, level.low, LEVEL_CEILING + 1);
        level.high = level.low +
                     archive_below(archive, level.high - level.low, LEVEL_CEILING + 1 - level.low);
        archive_ranks(archive, &level.ranks);
        if (!archive->reading)
            continue;
        if (archive_require(archive, level.ranks.count > 0))
            insert(levels, &level);
        ranks_free(&level.ranks);
    }
}

void levels_free(levels_t *levels)
{
    for (uint32_t i = 0; i < levels->count; i++)
        ranks_free(&levels->items[i].ranks);
    free(levels->items);
    *levels = (levels_t){0};
}

double levels_at(const levels_t *levels, uint32_t rank, double absent)
{
    for (uint32_t i = 0; i < levels->count; i++)
        if (ranks_contain(&levels->items[i].ranks, rank))
            return level_value(&levels->items[i]);
    return absent;
}

ranks_t levels_ranks(const levels_t *levels)
{
    ranks_t ranks = {0};
    for (uint32_t i = 0; i < levels->count; i++)
        ranks_merge(&ranks, &levels->items[i].ranks);
    return ranks;
}
