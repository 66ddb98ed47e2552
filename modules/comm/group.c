/* Finds the pattern in a list of world ranks: one step, a grid of steps, or else stretches. */
#include "group.h"

#include <stdlib.h>
#include <strata/hash.h>

enum {
    MOST_DIMENSIONS = 31 /* each has at least two ranks */
};

static int look_in_grid(const strata_members_t *members, int rank)
{
    const group_t *group = (const group_t *)members;
    int world = members->first;
    for (size_t i = 0; i < group->count; rank /= group->stretches[i++].ranks)
        world += rank % group->stretches[i].ranks * group->stretches[i].step;
    return world;
}

static int look_in_stretches(const strata_members_t *members, int rank)
{
    const group_t *group = (const group_t *)members;
    size_t low = 0, high = group->count;
    while (low + 1 < high) {
        size_t middle = low + (high - low) / 2;
        *(group->stretches[middle].ranks <= rank ? &low : &high) = middle;
    }
    const stretch_t *stretch = &group->stretches[low];
    return stretch->world + (rank - stretch->ranks) * stretch->step;
}

/* The longest stretch at the start of `count` items that lie `pitch` apart. */
static stretch_t leading(const int *items, int count, ptrdiff_t pitch)
{
    stretch_t stretch = {1, items[0], count > 1 ? items[pitch] - items[0] : 0};
    while (stretch.ranks < count &&
           items[stretch.ranks * pitch] - items[(stretch.ranks - 1) * pitch] == stretch.step)
        stretch.ranks++;
    return stretch;
}

/* Returns the number of dimensions, or 0 if the ranks form no grid. */
static size_t find_grid(const int *ranks, int size, stretch_t *dimensions)
{
    size_t count = 0;
    int pitch = 1;
    do {
        int items = size / pitch;
        stretch_t dimension = leading(ranks, items, pitch);
        if (items % dimension.ranks != 0)
            return 0;
        for (ptrdiff_t i = 1; i < items; i++)
            if (i % dimension.ranks != 0 &&
                ranks[i * pitch] - ranks[(i - 1) * pitch] != dimension.step)
                return 0;
        dimensions[count++] = dimension;
        pitch *= dimension.ranks;
    } while (pitch < size);
    return count;
}

/* Returns their number. `stretches` may be NULL. */
static size_t find_stretches(const int *ranks, int size, stretch_t *stretches)
{
    size_t count = 0;
    for (int rank = 0; rank < size; count++) {
        stretch_t stretch = leading(ranks + rank, size - rank, 1);
        if (stretches != NULL)
            stretches[count] = (stretch_t){rank, stretch.world, stretch.step};
        rank += stretch.ranks;
    }
    return count;
}

group_t *group_make(const int *world_ranks, int size)
{
    stretch_t grid[MOST_DIMENSIONS] = {{size, 0, 1}};
    size_t dimensions = world_ranks != NULL && size > 0 ? find_grid(world_ranks, size, grid) : 1;
    size_t count = dimensions > 0 ? dimensions : find_stretches(world_ranks, size, NULL);
    group_t *group = malloc(sizeof(*group) + count * sizeof(stretch_t));
    if (group == NULL)
        return NULL;
    *group = (group_t){
        .public = {size, grid[0].world, grid[0].step, NULL}, .holders = 1, .count = count};
    for (size_t i = 0; i < dimensions; i++)
        group->stretches[i] = grid[i];
    if (dimensions == 0)
        find_stretches(world_ranks, size, group->stretches);
    if (dimensions != 1)
        group->public.lookup = dimensions > 0 ? look_in_grid : look_in_stretches;

    for (int rank = 0; rank < size; rank++) {
        int world = world_ranks != NULL ? world_ranks[rank] : rank;
        group->hash = strata_mix(group->hash, (uint32_t)world);
        group->foreign |= world == MPI_UNDEFINED;
    }
    return group;
}

group_t *group_hold(group_t *group)
{
    atomic_fetch_add_explicit(&group->holders, 1, memory_order_relaxed);
    return group;
}

void group_release(group_t *group)
{
    if (group != NULL && atomic_fetch_sub_explicit(&group->holders, 1, memory_order_acq_rel) == 1)
        free(group);
}
