/* Sums up the levels of one quantity. */
#include "tool/report/methods/scale/aspects.h"

#include <math.h>

static int slope_of(const levels_t *levels, uint32_t ranks)
{
    if (ranks < 5 || levels->count < 3)
        return 0;
    double first = levels_at(levels, 1, 0), last = levels_at(levels, ranks - 1, 0);
    double step = (last - first) / (ranks - 2);
    if (step == 0 || levels->count + 2 < fmin(ranks, LEVEL_LIMIT / 2.0))
        return 0;
    for (uint32_t i = 0; i < levels->count; i++) {
        const level_t *level = &levels->items[i];
        uint32_t rank = level->ranks.ranges[level->ranks.count - 1].last;
        double width = (double)(level->high - level->low);
        if (rank > 0 && fabs(first + step * (rank - 1) - level_value(level)) > width + 1)
            return 0;
    }
    return step > 0 ? 1 : -1;
}

aspects_t aspects_of(const census_t *census, const feature_t *feature, quantity_t quantity)
{
    static const levels_t empty;
    const levels_t *levels = feature != NULL ? &feature->values[quantity] : &empty;
    bool counts = quantity == QUANTITY_COUNT, has_root = ranks_contain(&census->ranks, 0);
    double steps = quantity_steps(quantity), present = (double)ranks_size(&census->ranks);
    double holders = 0, others = 0, total = 0, root = counts && has_root ? 0 : NAN;
    double lowest = NAN, highest = NAN;
    aspects_t aspects = {.slope = slope_of(levels, census->controls.ranks)};
    for (uint32_t i = 0; i < levels->count; i++) {
        const level_t *level = &levels->items[i];
        double size = (double)ranks_size(&level->ranks), value = level_value(level) / steps;
        bool with_root = ranks_first(&level->ranks) == 0;
        holders += size;
        others += size - with_root;
        total += size * value;
        root = with_root ? value : root;
        if (size > with_root) {
            aspects.distinct++;
            lowest = fmin(lowest, (double)level->low / steps);
            highest = (double)level->high / steps;
        }
    }
    aspects.least_positive = lowest;
    if (counts && others < present - has_root) {
        lowest = 0;
        highest = fmax(highest, 0);
    }
    holders = counts ? present : holders;
    aspects.uniform = isnan(lowest) || (lowest == highest && (isnan(root) || root == lowest));
    aspects.values[ASPECT_EVERY] = fmax(root, highest);
    aspects.values[ASPECT_ROOT] = root;
    aspects.values[ASPECT_HIGHEST] = highest;
    aspects.values[ASPECT_LOWEST] = lowest;
    aspects.values[ASPECT_TOTAL] = holders > 0 && present == census->controls.ranks ? total : NAN;
    aspects.values[ASPECT_MEAN] = aspects.values[ASPECT_TOTAL] / holders;
    return aspects;
}
