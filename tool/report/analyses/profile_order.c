/* Puts a profile in the order in which it is shown, whatever the order in which it was read. */
#include "tool/report/analyses/profile.h"

#include "tool/report/base/heap.h"

#include <string.h>

static int compare_ranks(const void *left, const void *right)
{
    return ORDER(((const rank_time_t *)left)->rank, ((const rank_time_t *)right)->rank);
}

void profile_conclude(profile_t *profile)
{
    heap_sort(profile->times, profile->time_count, sizeof(rank_time_t), compare_ranks);
}

bool profile_is_start_or_end(const tally_t *tally)
{
    return strcmp(tally->call, "MPI_Init") == 0 || strcmp(tally->call, "MPI_Init_thread") == 0 ||
           strcmp(tally->call, "MPI_Finalize") == 0;
}

bool profile_has_twin(const profile_t *profile, const profile_layer_t *layer)
{
    for (size_t i = 0; i < profile->layers.count; i++) {
        const profile_layer_t *other = map_at(&profile->layers, i);
        if (other != layer && other->stack == layer->stack)
            return true;
    }
    return false;
}

static int compare_layers(const void *left, const void *right)
{
    const profile_layer_t *a = *(const profile_layer_t *const *)left;
    const profile_layer_t *b = *(const profile_layer_t *const *)right;
    return a->layer != b->layer ? ORDER(a->layer, b->layer) : strcmp(a->stack, b->stack);
}

const profile_layer_t **profile_layers(const profile_t *profile)
{
    return map_sorted(&profile->layers, compare_layers);
}

static int compare_phases(const void *left, const void *right)
{
    return ORDER((*(const tally_t *const *)left)->phase, (*(const tally_t *const *)right)->phase);
}

const tally_t **profile_by_phase(const map_t *tallies)
{
    return map_sorted(tallies, compare_phases);
}

static int compare_times(const void *left, const void *right)
{
    const tally_t *a = *(const tally_t *const *)left, *b = *(const tally_t *const *)right;
    int order = ORDER(b->measures[MEASURE_NS].sum, a->measures[MEASURE_NS].sum);
    if (order == 0 && a->call != b->call)
        order = strcmp(a->call, b->call);
    order = order != 0 ? order : place_compare(a->place, b->place);
    return order != 0 ? order : compare_phases(left, right);
}

const tally_t **profile_by_time(const map_t *tallies)
{
    return map_sorted(tallies, compare_times);
}
