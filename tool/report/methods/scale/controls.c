/* Compares and names controls, and factors a number of ranks. */
#include "tool/report/methods/scale/controls.h"

#include "tool/report/base/heap.h"

#include <math.h>

int controls_compare(const controls_t *a, const controls_t *b)
{
    int order = ORDER(a->ranks, b->ranks);
    order = order != 0 ? order : ORDER(a->size_count, b->size_count);
    for (uint32_t i = 0; order == 0 && i < a->size_count; i++)
        order = ORDER(a->sizes[i], b->sizes[i]);
    return order;
}

const char *controls_phrase(const controls_t *controls, pool_t *pool)
{
    char *text = heap_format("%u rank%s", controls->ranks, controls->ranks == 1 ? "" : "s");
    for (uint32_t i = 0; i < controls->size_count; i++)
        heap_append(&text, "%s%ju", i == 0 ? " and size " : ",", (uintmax_t)controls->sizes[i]);
    return pool_take(pool, text);
}

static uint32_t sum_of(const grid_t *grid)
{
    uint32_t sum = 0;
    for (uint32_t axis = 0; axis < grid->axes; axis++)
        sum += grid->extents[axis];
    return sum;
}

/* Tries each shortest axis, with the most even grid of the rest. */
grid_t grid_balanced(uint32_t ranks, uint32_t axes)
{
    grid_t best = {1, {ranks}};
    for (uint32_t last = 1; axes > 1 && pow(last, axes) <= ranks + 0.5; last++) {
        if (ranks % last != 0)
            continue;
        grid_t grid = grid_balanced(ranks / last, axes - 1);
        grid.extents[grid.axes++] = last;
        if (last == 1 || (grid.extents[axes - 2] >= last && sum_of(&grid) < sum_of(&best)))
            best = grid;
    }
    return best;
}

uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}
