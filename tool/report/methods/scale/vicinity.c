/* Looks among the blocks next to one, so that few addresses need to become lines. */
#include "tool/report/methods/scale/vicinity.h"

#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    REACH = 32 /* blocks on each side */
};

typedef struct known_block {
    const feature_t *feature;
    double most; /* runs on any rank of any baseline */
    bool steady; /* the target keeps to an exact curve */
} known_block_t;

static int address_order(const feature_t *a, const feature_t *b)
{
    return a->build != b->build ? ORDER(a->build, b->build) : ORDER(a->offset, b->offset);
}

static int by_address(const void *a, const void *b)
{
    return address_order((*(const known_block_t *const *)a)->feature,
                         (*(const known_block_t *const *)b)->feature);
}

static known_block_t *known(const vicinity_t *vicinity, uint64_t identity)
{
    return map_find(&vicinity->blocks, &identity, sizeof(identity));
}

static void add_blocks(vicinity_t *vicinity, const census_t *census)
{
    for (size_t i = 0; i < census->features.count; i++) {
        const feature_t *feature = map_at(&census->features, i);
        const levels_t *counts = &feature->values[QUANTITY_COUNT];
        if (feature->part != PART_BLOCK || counts->count == 0)
            continue;
        known_block_t *block =
            map_get(&vicinity->blocks, &feature->identity, sizeof(uint64_t), sizeof(*block), NULL);
        block->feature = feature;
        block->most = fmax(block->most, (double)counts->items[counts->count - 1].high);
    }
}

static void set_steady(vicinity_t *vicinity, uint64_t identity, bool steady)
{
    known_block_t *block = known(vicinity, identity);
    if (block != NULL)
        block->steady = steady;
}

vicinity_t vicinity_make(const outlook_t *outlook, pool_t *pool)
{
    vicinity_t vicinity = {.target = outlook->training.target, .pool = pool};
    for (size_t i = 0; i < outlook->training.run_count; i++)
        add_blocks(&vicinity, outlook->training.runs[i]);
    for (size_t i = 0; i < outlook->predicted_count; i++)
        set_steady(&vicinity, outlook->predicted[i].identity, outlook->predicted[i].exact);
    for (size_t i = 0; i < outlook->deviation_count; i++)
        set_steady(&vicinity, outlook->deviations[i].feature->identity, false);
    vicinity.sorted = map_sorted(&vicinity.blocks, by_address);
    return vicinity;
}

void vicinity_free(vicinity_t *vicinity)
{
    free(vicinity->sorted);
    map_free(&vicinity->blocks);
}

typedef struct span {
    size_t first, end;
} span_t;

static span_t around(const vicinity_t *vicinity, const feature_t *feature)
{
    size_t low = 0, high = vicinity->blocks.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (address_order(vicinity->sorted[middle]->feature, feature) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return (span_t){low - MIN(low, REACH), MIN(low + REACH, vicinity->blocks.count)};
}

/* The other's place, if it is in the same function; else NULL. */
static const place_t *place_beside(const vicinity_t *vicinity, const known_block_t *other,
                                   const deviation_t *block)
{
    const feature_t *feature = other->feature;
    if (block->where == NULL || feature->build != block->feature->build)
        return NULL;
    const place_t *place =
        census_place(vicinity->target, feature->build, feature->offset, vicinity->pool);
    return place != NULL && place->function == block->where->function ? place : NULL;
}

/* Code that the compiler made up has no line, and may belong to the next one in either direction.
 */
static bool shares_line(const vicinity_t *vicinity, size_t index, ptrdiff_t step,
                        const deviation_t *block)
{
    for (size_t tries = 0; tries < REACH && index < vicinity->blocks.count; tries++) {
        const place_t *place = place_beside(vicinity, vicinity->sorted[index], block);
        if (place == NULL)
            return false;
        if (place->line != 0)
            return place->line == block->where->line || block->where->line == 0;
        index += (size_t)step;
    }
    return false;
}

bool vicinity_overshadows(const vicinity_t *vicinity, const deviation_t *block)
{
    const known_block_t *own = known(vicinity, block->feature->identity);
    double least = fmax(block->observed, own != NULL ? 2 * own->most : 0);
    span_t span = around(vicinity, block->feature);
    for (size_t i = span.first; i < span.end; i++)
        if (vicinity->sorted[i]->most > least &&
            (shares_line(vicinity, i, -1, block) || shares_line(vicinity, i, 1, block)))
            return true;
    return false;
}

static double runs_on(const census_t *census, uint64_t identity, uint32_t rank)
{
    const feature_t *feature = census_feature(census, identity);
    return feature != NULL ? levels_at(&feature->values[QUANTITY_COUNT], rank, 0) : 0;
}

bool vicinity_has_turned(const vicinity_t *vicinity, const deviation_t *block)
{
    if (!is_presence(block))
        return false;
    uint32_t rank = ranks_first(&block->ranks);
    double runs = block->change == CHANGE_APPEARED
                      ? runs_on(vicinity->target, block->feature->identity, rank)
                      : round(block->predicted);
    span_t span = around(vicinity, block->feature);
    for (size_t i = span.first; runs > 0 && i < span.end; i++) {
        const known_block_t *other = vicinity->sorted[i];
        if (other->steady && runs_on(vicinity->target, other->feature->identity, rank) == runs &&
            place_beside(vicinity, other, block) != NULL)
            return true;
    }
    return false;
}
