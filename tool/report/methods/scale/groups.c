/* Joins the deviations that have one cause, and puts the likeliest cause first in each group. */
#include "tool/report/base/heap.h"
#include "tool/report/methods/scale/scale.h"

#include <math.h>
#include <stdlib.h>

/* Errors within a step of this, about a tenth, are taken for the same. */
static const double error_step = 0.1;

enum {
    NEARBY = 4 /* features that first ran so close together are neighbours in the code */
};

typedef enum bond {
    BOND_FEATURE,
    BOND_FUNCTION,
    BOND_RATIO,
    BOND_PRESENCE,
    BOND_MOMENT,
} bond_t;

/* A forest of deviations. */
typedef struct grouping {
    deviation_t *all;
    size_t *parents;
    map_t bonds; /* the first deviation that has each, from 1 */
} grouping_t;

static size_t root_of(const grouping_t *grouping, size_t index)
{
    size_t *parents = grouping->parents;
    while (parents[index] != index)
        index = parents[index] = parents[parents[index]];
    return index;
}

static void join(grouping_t *grouping, size_t a, size_t b)
{
    grouping->parents[root_of(grouping, a)] = root_of(grouping, b);
}

/* From 1, or 0. */
static size_t holder_of(const grouping_t *grouping, bond_t bond, uint64_t value)
{
    const size_t *holder = map_find(&grouping->bonds, (uint64_t[]){bond, value}, 2 * sizeof(value));
    return holder != NULL ? *holder : 0;
}

static void offer(grouping_t *grouping, size_t index, bond_t bond, uint64_t value)
{
    size_t *holder = map_get(&grouping->bonds, (uint64_t[]){bond, value}, 2 * sizeof(value),
                             sizeof(size_t), NULL);
    if (*holder == 0)
        *holder = index + 1;
    join(grouping, index, *holder - 1);
}

static bool leads(const deviation_t *deviation)
{
    return deviation->excuse == NULL && !deviation->supports;
}

static void bond(grouping_t *grouping, size_t index)
{
    const deviation_t *deviation = &grouping->all[index];
    offer(grouping, index, BOND_FEATURE, deviation->feature->identity);
    if (deviation->where != NULL && deviation->where->function != NULL)
        offer(grouping, index, BOND_FUNCTION, (uintptr_t)deviation->where->function);
    if (is_presence(deviation)) {
        offer(grouping, index, BOND_PRESENCE, 0);
    } else {
        uint64_t step = (uint64_t)(deviation->error / error_step);
        offer(grouping, index, BOND_RATIO, step);
        offer(grouping, index, BOND_RATIO, step + 1);
    }
    if (leads(deviation) && deviation->change != CHANGE_VANISHED)
        offer(grouping, index, BOND_MOMENT, deviation->feature->first);
}

static void bond_successions(grouping_t *grouping, const census_t *census)
{
    for (size_t i = 0; i < census->successions.count; i++) {
        const succession_t *succession = map_at(&census->successions, i);
        size_t from = holder_of(grouping, BOND_FEATURE, succession->from);
        size_t to = holder_of(grouping, BOND_FEATURE, succession->to);
        if (from != 0 && to != 0)
            join(grouping, from - 1, to - 1);
    }
}

/* A block that could not make a finding joins one that is close by. If it is the branch that leads
 * there, it leads the finding too. */
static void attach_block(grouping_t *grouping, size_t index)
{
    deviation_t *block = &grouping->all[index];
    size_t holder = 0;
    for (uint32_t ahead = 1; holder == 0 && ahead <= NEARBY; ahead++)
        holder = holder_of(grouping, BOND_MOMENT, (uint64_t)block->feature->first + ahead);
    if (holder != 0 && block->change == CHANGE_APPEARED)
        block->supports = false;
    if (holder == 0 && block->where != NULL)
        holder = holder_of(grouping, BOND_FUNCTION, (uintptr_t)block->where->function);
    if (holder != 0)
        join(grouping, index, holder - 1);
}

/* What a line does comes before what others then do: a branch, a send, a receive, a wait. */
static int standing_of(const deviation_t *deviation)
{
    part_t part = deviation->feature->part;
    if (!leads(deviation))
        return deviation->excuse != NULL ? 8 : part == PART_LOCAL ? 7 : 6;
    if (deviation->change == CHANGE_APPEARED)
        return part == PART_RECEIVES ? 1 : 0;
    return part == PART_BLOCK ? 4 : part == PART_RECEIVES ? 3 : 2;
}

/* Of new code, the first to run is the cause of the rest. */
static int by_suspicion(const deviation_t *a, const deviation_t *b)
{
    int order = ORDER(standing_of(a), standing_of(b));
    if (order == 0 && standing_of(a) > 1)
        order = ORDER(lround(b->error / (2 * error_step)), lround(a->error / (2 * error_step)));
    order = order != 0 ? order : ORDER(a->feature->first, b->feature->first);
    order = order != 0 ? order : ORDER(a->quantity, b->quantity);
    return order != 0 ? order : ORDER(a->feature->identity, b->feature->identity);
}

static int by_finding(const void *left, const void *right)
{
    const deviation_t *a = left, *b = right;
    int order = ORDER(a->finding - 1, b->finding - 1);
    return order != 0 ? order : by_suspicion(a, b);
}

/* A group with no send or collective of its own is the other end, or the work, of the first one. */
static void number_findings(grouping_t *grouping, size_t count)
{
    size_t *numbers = heap_zeroed(count * sizeof(size_t)), findings = 0;
    for (size_t i = 0; i < count; i++) {
        part_t part = grouping->all[i].feature->part;
        size_t root = root_of(grouping, i);
        if (leads(&grouping->all[i]) && numbers[root] == 0 &&
            (findings == 0 || part == PART_SENDS || part == PART_COLLECTIVE))
            numbers[root] = ++findings;
    }
    for (size_t i = 0; i < count; i++)
        if (leads(&grouping->all[i]) && numbers[root_of(grouping, i)] == 0)
            numbers[root_of(grouping, i)] = 1;
    for (size_t i = 0; i < count; i++)
        grouping->all[i].finding = numbers[root_of(grouping, i)];
    free(numbers);
}

void scale_group(outlook_t *outlook)
{
    size_t count = outlook->deviation_count;
    heap_sort(outlook->deviations, count, sizeof(deviation_t), by_finding);
    grouping_t grouping = {.all = outlook->deviations,
                           .parents = heap_zeroed(count * sizeof(size_t))};
    for (size_t i = 0; i < count; i++)
        grouping.parents[i] = i;
    for (size_t i = 0; i < count; i++) {
        const deviation_t *deviation = &grouping.all[i];
        if (leads(deviation) || (deviation->supports && deviation->feature->part != PART_BLOCK))
            bond(&grouping, i);
    }
    bond_successions(&grouping, outlook->training.target);
    bond_successions(&grouping, training_largest(&outlook->training));
    for (size_t i = 0; i < count; i++)
        if (grouping.all[i].supports && grouping.all[i].feature->part == PART_BLOCK)
            attach_block(&grouping, i);
    number_findings(&grouping, count);
    heap_sort(outlook->deviations, count, sizeof(deviation_t), by_finding);
    free(grouping.parents);
    map_free(&grouping.bonds);
}
