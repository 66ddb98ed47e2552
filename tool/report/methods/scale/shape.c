/* Finds the target's grid, and what is new about its number of ranks. */
#include "tool/report/methods/scale/shape.h"

#include <sys/param.h>

/* The axes along which the peers are neighbours, or 0 if one of them is none. */
static unsigned axes_of(const grid_t *grid, const uint32_t *strides, const feature_t *feature)
{
    unsigned axes = 0;
    for (size_t i = 0; i < DISTANCE_LIMIT && feature->distances[i] != 0; i++) {
        unsigned found = 0;
        for (uint32_t axis = 0; axis < grid->axes; axis++) {
            uint32_t around = strides[axis] * (grid->extents[axis] - 1);
            if (around > 0 &&
                (feature->distances[i] == strides[axis] || feature->distances[i] == around))
                found |= 1U << axis;
        }
        if (found == 0)
            return 0;
        axes |= found;
    }
    return feature->flags & FEATURE_SCATTERED ? 0 : axes;
}

bool shape_on_new_axis(const shape_t *shape, const feature_t *feature)
{
    for (size_t order = 0; order < 2; order++) {
        unsigned axes = axes_of(&shape->grid, shape->strides[order], feature);
        if (axes != 0 && (axes & ~shape->new_axes) == 0)
            return true;
    }
    return false;
}

bool shape_takes_leftovers(const ranks_t *ranks, uint32_t size)
{
    rank_range_t first = ranks->ranges[0], last = ranks->ranges[ranks->count - 1];
    return (ranks->count == 1 && first.first <= 1 && first.last + 1 < size) ||
           (last.first + 1 == size && ranks_size(ranks) == 1U + (first.last == 0));
}

static void lay_out(shape_t *shape, grid_t grid)
{
    shape->grid = grid;
    for (uint32_t axis = 0, stride = 1; axis < grid.axes; stride *= grid.extents[axis++])
        shape->strides[1][axis] = stride;
    for (uint32_t axis = grid.axes, stride = 1; axis-- > 0; stride *= grid.extents[axis])
        shape->strides[0][axis] = stride;
}

static bool is_used_by(const shape_t *shape, const census_t *census)
{
    for (size_t order = 0; order < 2; order++) {
        unsigned axes = 0;
        for (size_t i = 0; i < census->features.count; i++)
            axes |= axes_of(&shape->grid, shape->strides[order], map_at(&census->features, i));
        if (axes == (1U << shape->grid.axes) - 1)
            return true;
    }
    return false;
}

static void find_grid(shape_t *shape, const census_t *target)
{
    lay_out(shape, target->controls.grid);
    for (uint32_t axes = 3; shape->grid.axes == 0 && axes >= 2; axes--) {
        lay_out(shape, grid_balanced(target->controls.ranks, axes));
        if (!is_used_by(shape, target))
            shape->grid.axes = 0;
    }
}

static unsigned new_axes_of(const grid_t *grid, const training_t *training)
{
    uint32_t longest[AXIS_LIMIT] = {0};
    for (size_t i = 0; i < training->points; i++) {
        const controls_t *controls = &training->controls[i];
        grid_t then = controls->grid.axes == grid->axes
                          ? controls->grid
                          : grid_balanced(controls->ranks, grid->axes);
        for (uint32_t axis = 0; axis < grid->axes; axis++)
            longest[axis] = MAX(longest[axis], then.extents[axis]);
    }
    unsigned axes = 0;
    for (uint32_t axis = 0; axis < grid->axes; axis++)
        axes |= longest[axis] < MIN(grid->extents[axis], 3) ? 1U << axis : 0;
    return axes;
}

static bool is_power(uint32_t ranks)
{
    return power_below(ranks) == ranks;
}

static bool divides_a_size(const controls_t *controls, uint32_t which)
{
    return controls->sizes[which] % controls->ranks == 0;
}

shape_t shape_of(const training_t *training)
{
    const controls_t *target = &training->target->controls;
    shape_t shape = {.leaves_powers = !is_power(target->ranks),
                     .enters_powers = is_power(target->ranks),
                     .granule = 1};
    find_grid(&shape, training->target);
    if (shape.grid.axes != 0)
        shape.new_axes = new_axes_of(&shape.grid, training);

    uint32_t unseen = target->ranks;
    for (size_t i = 0; i < training->points; i++) {
        uint32_t ranks = training->controls[i].ranks;
        uint32_t shared = (uint32_t)common_divisor(ranks, target->ranks);
        shape.leaves_powers &= is_power(ranks);
        shape.enters_powers &= !is_power(ranks);
        shape.granule *= shared / (uint32_t)common_divisor(shared, shape.granule);
        while ((shared = (uint32_t)common_divisor(unseen, ranks)) > 1)
            unseen /= shared;
    }
    shape.new_remainder = unseen > 1;
    for (uint32_t which = 0; which < target->size_count; which++) {
        bool even = true;
        for (size_t i = 0; i < training->points; i++)
            even &= divides_a_size(&training->controls[i], which);
        shape.new_remainder |= even && !divides_a_size(target, which);
    }
    return shape;
}
