/* Sets aside the deviations that correct programs have too, when their size is of a new kind. */
#include "tool/report/base/heap.h"
#include "tool/report/methods/scale/scale.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Code is erratic if so many of its paths, and this share of them, follow no curve. */
enum {
    ERRATIC_PROGRAM = 20,
    ERRATIC_REGION = 2,
};
static const double erratic_share = 0.05, erratic_margin = 4;

typedef struct excuser {
    outlook_t *outlook;
    const shape_t *shape;
    uint32_t ranks;
    bool folds;    /* a butterfly has left out the ranks above a power of two */
    bool splits;   /* or a new communicator has */
    bool reshaped; /* some new or lost path has an excuse */
    size_t paths;  /* so many deviations come before those of blocks */

    /* So that no deviation is held against all others. */
    map_t collectives;   /* one that has appeared or vanished, for each call and change */
    size_t *copies;      /* for each path, the next of its line, call and caller, in a ring */
    double largest_size; /* in the largest baseline */
} excuser_t;

static bool is_message(const feature_t *feature)
{
    return feature->part == PART_SENDS || feature->part == PART_RECEIVES;
}

static bool is_on_some(const excuser_t *excuser, const deviation_t *deviation)
{
    return ranks_size(&deviation->ranks) < excuser->ranks;
}

static bool is_uneven_butterfly(const excuser_t *excuser, const deviation_t *deviation)
{
    return excuser->shape->leaves_powers && strstr(deviation->curve, "log2(P)") != NULL &&
           is_on_some(excuser, deviation) &&
           (deviation->change > CHANGE_ROSE || deviation->observed < 3 * deviation->predicted);
}

/* The ranks above a power of two hand their part to others before a butterfly. */
static bool is_fold(const excuser_t *excuser, const deviation_t *deviation)
{
    const feature_t *feature = deviation->feature;
    uint64_t extra = excuser->ranks - power_below(excuser->ranks);
    uint64_t ranks = ranks_size(&deviation->ranks);
    if (excuser->shape->enters_powers && deviation->change == CHANGE_VANISHED)
        return is_message(feature) &&
               !aspects_of(deviation->census, feature, QUANTITY_COUNT).uniform;
    return excuser->folds && deviation->change == CHANGE_APPEARED && is_message(feature) &&
           feature->distances[1] == 0 && (ranks == extra || ranks == 2 * extra);
}

/* It is new on just the ranks below a power of two, or on just the others. */
static bool is_on_one_side(const excuser_t *excuser, const deviation_t *deviation)
{
    uint32_t power = power_below(excuser->ranks);
    rank_range_t range = deviation->ranks.ranges[0];
    return excuser->shape->leaves_powers && deviation->change == CHANGE_APPEARED &&
           deviation->ranks.count == 1 &&
           ((range.first == 0 && range.last + 1 == power) ||
            (range.first == power && range.last + 1 == excuser->ranks));
}

static bool is_split_at_power(const excuser_t *excuser, const deviation_t *deviation)
{
    return is_on_one_side(excuser, deviation) &&
           strcmp(deviation->feature->call, "MPI_Comm_split") == 0;
}

static bool is_uneven_form(const char *call, const char *even)
{
    return strncmp(call, even, strlen(even)) == 0 && strcmp(call + strlen(even), "v") == 0;
}

/* MPI_Gather has given way to MPI_Gatherv, say. */
static bool is_swap_for_uneven(const excuser_t *excuser, const deviation_t *deviation)
{
    if (deviation->feature->part != PART_COLLECTIVE || !is_presence(deviation))
        return false;
    for (size_t i = 0; i < excuser->collectives.count; i++) {
        const deviation_t *other = *(const deviation_t **)map_at(&excuser->collectives, i);
        if (other->change == deviation->change)
            continue;
        const char *one = deviation->feature->call, *two = other->feature->call;
        if (is_uneven_form(one, two) || is_uneven_form(two, one))
            return true;
    }
    return false;
}

/* The identity of the path up to the function that makes the call. */
static uint64_t outer_of(const deviation_t *deviation)
{
    const caller_t *caller = census_caller(deviation->census, deviation->feature->frame);
    return caller != NULL ? caller->outer : 0;
}

/* The compiler has copied a line, and the calls that one copy has lost the other has gained. */
static bool is_move_between_copies(const excuser_t *excuser, const deviation_t *deviation)
{
    const deviation_t *all = excuser->outlook->deviations;
    size_t own = (size_t)(deviation - all);
    double gain = deviation->observed - deviation->predicted;
    for (size_t i = excuser->copies[own]; i != own; i = excuser->copies[i])
        if (fabs(all[i].observed - all[i].predicted + gain) < 0.2 * fabs(gain))
            return true;
    return false;
}

static double largest_size(const feature_t *feature)
{
    const levels_t *sizes = &feature->values[QUANTITY_SIZE];
    return sizes->count > 0 ? (double)sizes->items[sizes->count - 1].high : 0;
}

/* A leftover is smaller than the shares that it is left over from. */
static bool is_leftover(const excuser_t *excuser, const deviation_t *deviation)
{
    return excuser->shape->new_remainder && deviation->change == CHANGE_APPEARED &&
           is_message(deviation->feature) &&
           shape_takes_leftovers(&deviation->ranks, excuser->ranks) &&
           excuser->largest_size > largest_size(deviation->feature);
}

static bool is_erratic(const outlook_t *outlook, uint64_t caller, size_t least)
{
    const region_t *region = map_find(&outlook->regions, &caller, sizeof(caller));
    return region != NULL && region->erratic >= least &&
           (double)region->erratic >= erratic_share * (double)region->paths;
}

/* In a large program where much code comes and goes between the baselines, some of what held still
 * so far will do so next. Only a clear rise in one of its steady parts means anything. */
static bool is_lost_in_noise(const outlook_t *outlook, const deviation_t *deviation)
{
    if (!is_erratic(outlook, 0, ERRATIC_PROGRAM))
        return false;
    if (deviation->error < log(erratic_margin) && deviation->change != CHANGE_APPEARED)
        return true;
    if (deviation->quantity == QUANTITY_COUNT &&
        (deviation->change > CHANGE_ROSE || deviation->by_grid))
        return true;
    const caller_t *caller = census_caller(deviation->census, deviation->feature->frame);
    for (size_t depth = 0; caller != NULL && caller->outer != 0 && depth < DEPTH_LIMIT; depth++) {
        if (is_erratic(outlook, caller->outer, ERRATIC_REGION))
            return true;
        caller = census_caller(deviation->census, caller->outer);
    }
    return false;
}

static const char *excuse_of_path(const excuser_t *excuser, const deviation_t *deviation)
{
    if (is_presence(deviation) && shape_on_new_axis(excuser->shape, deviation->feature))
        return "a new axis of the grid";
    if (is_uneven_butterfly(excuser, deviation) || is_fold(excuser, deviation) ||
        (excuser->splits && is_on_one_side(excuser, deviation)))
        return "no power of two";
    if (is_swap_for_uneven(excuser, deviation) || is_leftover(excuser, deviation))
        return "a remainder";
    if (is_move_between_copies(excuser, deviation))
        return "another copy of one line";
    if (is_lost_in_noise(excuser->outlook, deviation))
        return "erratic code";
    return NULL;
}

/* A wait follows from what it waits for. A path is lost for good reason if it stood in for an axis
 * that was not there. */
static bool only_supports(const excuser_t *excuser, const deviation_t *deviation)
{
    const feature_t *feature = deviation->feature;

    if (feature->part == PART_LOCAL)
        return true;
    if (feature->part == PART_RECEIVES && feature->distances[0] == 0 && excuser->reshaped)
        return true;
    return deviation->change == CHANGE_VANISHED && is_message(feature) &&
           excuser->shape->new_axes != 0 && (excuser->reshaped || feature->distances[0] == 0);
}

static int by_first_run(const void *left, const void *right)
{
    const deviation_t *a = left, *b = right;
    int order = ORDER(a->feature->part == PART_BLOCK, b->feature->part == PART_BLOCK);
    order = order != 0 ? order : ORDER(a->feature->first, b->feature->first);
    order = order != 0 ? order : ORDER(a->feature->identity, b->feature->identity);
    return order != 0 ? order : ORDER(a->quantity, b->quantity);
}

static void index_paths(excuser_t *excuser)
{
    map_t firsts = {0};
    excuser->copies = heap_zeroed(excuser->paths * sizeof(size_t));
    for (size_t i = 0; i < excuser->paths; i++) {
        const deviation_t *path = &excuser->outlook->deviations[i];
        const uint64_t kind[] = {(uintptr_t)path->feature->call, path->change};
        if (path->feature->part == PART_COLLECTIVE && is_presence(path))
            *(const deviation_t **)map_get(&excuser->collectives, kind, sizeof(kind),
                                           sizeof(const deviation_t *), NULL) = path;
        excuser->copies[i] = i;
        if (path->quantity != QUANTITY_COUNT || path->where == NULL)
            continue;
        const uint64_t line[] = {(uintptr_t)path->where, (uintptr_t)path->feature->call,
                                 path->feature->distances[0], outer_of(path)};
        bool added;
        size_t *first = map_get(&firsts, line, sizeof(line), sizeof(size_t), &added);
        *first = added ? i : *first;
        excuser->copies[i] = excuser->copies[*first];
        excuser->copies[*first] = i;
    }
    map_free(&firsts);
    const census_t *before = training_largest(&excuser->outlook->training);
    for (size_t i = 0; i < before->features.count; i++)
        excuser->largest_size =
            fmax(excuser->largest_size, largest_size(map_at(&before->features, i)));
}

void scale_excuse(outlook_t *outlook, pool_t *pool)
{
    excuser_t excuser = {.outlook = outlook,
                         .shape = &outlook->shape,
                         .ranks = outlook->training.target->controls.ranks};
    deviation_t *all = outlook->deviations;
    heap_sort(all, outlook->deviation_count, sizeof(*all), by_first_run);
    while (excuser.paths < outlook->deviation_count &&
           all[excuser.paths].feature->part != PART_BLOCK)
        excuser.paths++;
    index_paths(&excuser);
    for (size_t i = 0; i < excuser.paths; i++) {
        excuser.folds |= all[i].change == CHANGE_VANISHED && is_uneven_butterfly(&excuser, &all[i]);
        excuser.splits |= is_split_at_power(&excuser, &all[i]);
    }
    for (size_t i = 0; i < excuser.paths; i++) {
        /* A mean of other messages is another mean. A size comes straight after its count. */
        if (i > 0 && all[i].excuse == NULL && all[i - 1].feature == all[i].feature)
            all[i].excuse = all[i - 1].excuse;
        if (all[i].excuse == NULL)
            all[i].excuse = excuse_of_path(&excuser, &all[i]);
        excuser.reshaped |= all[i].excuse != NULL && is_presence(&all[i]);
    }
    for (size_t i = 0; i < excuser.paths; i++)
        all[i].supports = all[i].excuse == NULL && only_supports(&excuser, &all[i]);
    free(excuser.copies);
    map_free(&excuser.collectives);
    scale_weigh_blocks(outlook, excuser.paths, excuser.reshaped, pool);
}
