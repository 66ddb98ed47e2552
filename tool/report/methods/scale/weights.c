/* Decides which blocks can make a finding by themselves. Correct code is full of branches on sizes
 * and data, so such a block must be clearly at odds. */
#include "tool/report/methods/scale/vicinity.h"

#include <math.h>

/* Of a rank's blocks. Where the forecast is unsure it takes the second. */
static const double heavy_share = 0.1, dominant_share = 0.3;

enum {
    LOOP_HEAD = 3 /* new blocks that may come before a loop's body */
};

typedef struct weighing {
    const outlook_t *outlook;
    vicinity_t vicinity;
    const deviation_t *first, *end;
    map_t lines; /* of doubles: the excess of all blocks with one place and change */
    double ranks;
    double work;   /* the blocks that a rank runs */
    bool divides;  /* the ranks are a kind of number that the baselines have shown */
    bool familiar; /* and their grid has no new axis either */
    bool reshaped;
} weighing_t;

/* How many runs a rank has more or fewer than predicted. */
static double excess_of(const weighing_t *weighing, const deviation_t *block)
{
    double excess = fabs(block->observed - block->predicted);
    return block->aspect == ASPECT_TOTAL ? excess / weighing->ranks : excess;
}

static double *excess_of_line(weighing_t *weighing, const deviation_t *block)
{
    const uintptr_t key[] = {(uintptr_t)block->where, block->change};
    return map_get(&weighing->lines, key, sizeof(key), sizeof(double), NULL);
}

static bool is_on_all_or_high(const weighing_t *weighing, const deviation_t *block)
{
    const ranks_t *ranks = &block->ranks;
    return ranks->count == 1 && ranks->ranges[0].last + 1 == weighing->ranks &&
           ranks_size(ranks) > 1;
}

/* Its body runs far more often than a new block that came just before it. */
static bool is_new_loop(const weighing_t *weighing, const deviation_t *body)
{
    for (ptrdiff_t back = 1; back <= LOOP_HEAD && back <= body - weighing->first; back++) {
        const deviation_t *entry = body - back;
        if (entry->change == CHANGE_APPEARED &&
            body->feature->first - entry->feature->first <= LOOP_HEAD &&
            body->observed >= entry->observed * weighing->ranks)
            return true;
    }
    return false;
}

static bool matters_though_unsure(const weighing_t *weighing, const deviation_t *block)
{
    double excess = excess_of(weighing, block);
    double far = block->fit == FIT_EXACT ? 4 * block->predicted
                                         : 8 * fmax(block->predicted, weighing->ranks);
    if (block->change == CHANGE_ROSE && is_on_all_or_high(weighing, block) &&
        excess > weighing->ranks && block->observed >= far)
        return true;
    return block->change <= CHANGE_ROSE && excess > 1000 &&
           excess >= dominant_share * weighing->work;
}

/* New code that runs more often comes straight after it: a loop over what is left over, perhaps. */
static bool opens_loop(const weighing_t *weighing, const deviation_t *block)
{
    for (const deviation_t *next = block + 1; next < weighing->end && next <= block + LOOP_HEAD;
         next++)
        if (next->change == CHANGE_APPEARED && next->observed > block->observed &&
            next->feature->first - block->feature->first <= LOOP_HEAD)
            return true;
    return false;
}

/* A condition that now always goes the other way counts however seldom it is met, unless the ranks
 * on which it does may be those that get a remainder. */
static bool is_flip(const weighing_t *weighing, const deviation_t *block)
{
    double count = (double)ranks_size(&block->ranks);
    bool telling = count == weighing->ranks;
    if (!telling && weighing->familiar && block->change == CHANGE_APPEARED)
        telling = is_on_all_or_high(weighing, block) ||
                  (fmod(count, weighing->outlook->shape.granule) != 0 && block->ranks.count == 1 &&
                   !opens_loop(weighing, block));
    return telling && weighing->divides && vicinity_has_turned(&weighing->vicinity, block);
}

/* A loop over the ranks takes a remainder's branch fewer times than there are ranks, and a multiple
 * of the shape's granule. The copies in an unrolled loop do so together. */
static bool matters(weighing_t *weighing, const deviation_t *block)
{
    const outlook_t *outlook = weighing->outlook;
    if (weighing->reshaped || block->fit != FIT_EXACT)
        return matters_though_unsure(weighing, block);
    if (block->change > CHANGE_ROSE && outlook->is_dynamic)
        return false;
    if (is_flip(weighing, block))
        return true;
    if (is_presence(block) &&
        shape_takes_leftovers(&block->ranks, outlook->training.target->controls.ranks))
        return false;
    double excess = excess_of(weighing, block);
    if (excess >= heavy_share * weighing->work && excess > 100 * weighing->ranks)
        return true;
    if (!is_on_all_or_high(weighing, block))
        return false;
    bool no_remainder = weighing->familiar && fmod(excess, outlook->shape.granule) != 0 &&
                        fmod(*excess_of_line(weighing, block), outlook->shape.granule) != 0;
    if (block->change == CHANGE_APPEARED)
        return no_remainder || is_new_loop(weighing, block);
    if (excess <= weighing->ranks)
        return false;
    if (block->change == CHANGE_ROSE)
        return weighing->familiar || block->observed >= 3 * block->predicted;
    return no_remainder || (weighing->familiar && 4 * block->observed < block->predicted);
}

static bool is_compilers(const weighing_t *weighing, const deviation_t *block)
{
    return excess_of(weighing, block) < dominant_share * weighing->work &&
           vicinity_overshadows(&weighing->vicinity, block);
}

static double work_of(const census_t *census)
{
    double total = 0;
    for (size_t i = 0; i < census->features.count; i++) {
        const feature_t *feature = map_at(&census->features, i);
        const levels_t *counts = &feature->values[QUANTITY_COUNT];
        if (feature->part != PART_BLOCK || (feature->flags & FEATURE_TIMED))
            continue;
        for (uint32_t k = 0; k < counts->count; k++)
            total += level_value(&counts->items[k]) * (double)ranks_size(&counts->items[k].ranks);
    }
    return total / (double)ranks_size(&census->ranks);
}

void scale_weigh_blocks(outlook_t *outlook, size_t first, bool reshaped, pool_t *pool)
{
    const shape_t *shape = &outlook->shape;
    if (first == outlook->deviation_count)
        return;
    weighing_t weighing = {.outlook = outlook,
                           .vicinity = vicinity_make(outlook, pool),
                           .first = &outlook->deviations[first],
                           .end = &outlook->deviations[outlook->deviation_count],
                           .ranks = outlook->training.target->controls.ranks,
                           .work = work_of(outlook->training.target),
                           .divides = !shape->new_remainder && !shape->leaves_powers &&
                                      !shape->enters_powers,
                           .reshaped = reshaped};
    weighing.familiar = weighing.divides && shape->new_axes == 0;
    for (const deviation_t *block = weighing.first; block < weighing.end; block++)
        *excess_of_line(&weighing, block) += excess_of(&weighing, block);
    for (size_t i = first; i < outlook->deviation_count; i++) {
        deviation_t *block = &outlook->deviations[i];
        block->supports =
            block->excuse == NULL && (!matters(&weighing, block) || is_compilers(&weighing, block));
    }
    map_free(&weighing.lines);
    vicinity_free(&weighing.vicinity);
}
