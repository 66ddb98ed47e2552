/* Puts every feature of the target, and every one that it has lost, to its forecast. */
#include "tool/report/base/heap.h"
#include "tool/report/methods/scale/compare.h"

#include <stdlib.h>

/* By how much the mean size may fall as a grid's messages are cut up for other partners. */
static const double geometric_fall = 6;

typedef struct judge {
    outlook_t *outlook;
    comparer_t comparer;
    map_t timed; /* paths that depend on what a poll found, though their own flags do not say so */
} judge_t;

static bool is_timed(const judge_t *judge, uint64_t identity)
{
    return map_find(&judge->timed, &identity, sizeof(identity)) != NULL;
}

static bool mark_timed(judge_t *judge, uint64_t identity)
{
    bool added;
    map_get(&judge->timed, &identity, sizeof(identity), 1, &added);
    return added;
}

/* Where the program goes on after a poll that found nothing, its way after one that found something
 * is as uncertain, and so is a new path that follows either. All ranks must make a collective. */
static bool spread_timing(judge_t *judge, const census_t *census, succession_t succession)
{
    const feature_t *from = census_feature(census, succession.from);
    const feature_t *to = census_feature(census, succession.to);
    if (from == NULL || to == NULL || (to->flags & FEATURE_POLLS))
        return false;
    if (from->flags & FEATURE_POLLS) {
        if (to->flags & FEATURE_TIMED)
            return mark_timed(judge, from->identity);
        return is_timed(judge, from->identity) && mark_timed(judge, to->identity);
    }
    const census_t *before = training_largest(&judge->outlook->training);
    return ((from->flags & FEATURE_TIMED) || is_timed(judge, from->identity)) &&
           to->part != PART_COLLECTIVE && census_feature(before, from->identity) == NULL &&
           census_feature(before, to->identity) == NULL && mark_timed(judge, to->identity);
}

static void find_timing(judge_t *judge, const census_t *census)
{
    for (size_t i = 0; i < census->features.count; i++) {
        const feature_t *feature = map_at(&census->features, i);
        judge->outlook->is_dynamic |= (feature->flags & (FEATURE_POLLS | FEATURE_WILDCARD)) != 0;
    }
    for (bool more = judge->outlook->is_dynamic; more;) {
        more = false;
        for (size_t i = 0; i < census->successions.count; i++)
            more |= spread_timing(judge, census, *(succession_t *)map_at(&census->successions, i));
    }
}

static bool varies_where_present(const question_t *question, size_t runs)
{
    uint64_t seen = 0;
    for (size_t i = 0; i < runs; i++) {
        const levels_t *counts =
            question->runs[i] ? &question->runs[i]->values[QUANTITY_COUNT] : NULL;
        uint64_t most = counts && counts->count > 0 ? counts->items[counts->count - 1].high : seen;
        if (seen != 0 && most != seen)
            return true;
        seen = most;
    }
    return false;
}

/* Returns the flags that the feature has in any run. */
static unsigned pose(question_t *question, const judge_t *judge, const feature_t *feature)
{
    const training_t *training = &judge->outlook->training;
    unsigned flags = feature->flags;
    bool known = false;
    for (size_t i = 0; i < training->run_count; i++) {
        question->runs[i] = census_feature(training->runs[i], feature->identity);
        flags |= question->runs[i] != NULL ? question->runs[i]->flags : 0;
        known |= question->runs[i] != NULL;
    }
    question->target = census_feature(training->target, feature->identity);
    question->on_grid =
        judge->outlook->shape.grid.axes != 0 &&
        (feature->distances[0] != 0 || feature->part == PART_BLOCK || feature->part == PART_LOCAL);
    question->geometric = question->on_grid && feature->part != PART_BLOCK &&
                          varies_where_present(question, training->run_count);
    question->timed = ((flags & FEATURE_TIMED) || is_timed(judge, feature->identity)) &&
                      (known || feature->part != PART_COLLECTIVE);
    return flags;
}

/* Code that some baselines ran and larger ones did not follows the kind of number that the size is,
 * and no curve. */
static bool comes_and_goes(const question_t *question, size_t runs)
{
    size_t seen = 0;
    for (size_t i = 0; i < runs; i++) {
        if (question->runs[i] == NULL && seen > 0)
            return true;
        seen += question->runs[i] != NULL;
    }
    return question->target == NULL && seen < 3;
}

static void add_to_regions(outlook_t *outlook, const census_t *census, const feature_t *feature,
                           bool erratic)
{
    uint64_t identity = feature->frame;
    for (size_t depth = 0; identity != 0 && depth < DEPTH_LIMIT; depth++) {
        const caller_t *caller = census_caller(census, identity);
        identity = caller != NULL ? caller->outer : 0;
        region_t *region =
            map_get(&outlook->regions, &identity, sizeof(identity), sizeof(*region), NULL);
        region->paths++;
        region->erratic += erratic;
    }
}

/* Returns whether the target is as predicted. */
static bool ask(judge_t *judge, const question_t *question, const census_t *census,
                const feature_t *feature)
{
    outlook_t *outlook = judge->outlook;
    deviation_t deviation;
    answer_t answer = comes_and_goes(question, outlook->training.run_count)
                          ? ANSWER_PRUNED
                          : compare_quantity(&judge->comparer, question, &deviation);
    if (question->quantity == QUANTITY_COUNT && feature->part != PART_LOCAL && !question->timed)
        add_to_regions(outlook, census, feature, answer == ANSWER_PRUNED);
    if (answer == ANSWER_PRUNED) {
        outlook->timed += question->timed;
        outlook->pruned += !question->timed;
        return false;
    }
    HEAP_PUSH(outlook->predicted, outlook->predicted_count) =
        (feature_key_t){feature->identity, question->quantity, deviation.fit == FIT_EXACT};
    if (answer == ANSWER_AS_PREDICTED)
        return true;
    if (!outlook->whole && question->quantity == QUANTITY_COUNT && deviation.change > CHANGE_ROSE) {
        ranks_free(&deviation.ranks);
        return false;
    }
    if (question->geometric && deviation.change == CHANGE_FELL &&
        (question->quantity == QUANTITY_COUNT ||
         deviation.predicted < geometric_fall * deviation.observed))
        deviation.excuse = "other partners in the grid";
    deviation.feature = feature;
    deviation.census = census;
    deviation.where =
        feature->part != PART_BLOCK
            ? feature->where
            : census_place(census, feature->build, feature->offset, judge->comparer.pool);
    HEAP_PUSH(outlook->deviations, outlook->deviation_count) = deviation;
    return false;
}

/* In a run that was cut short, the mean size is that of the first messages only. */
static void judge_feature(judge_t *judge, const census_t *census, const feature_t *feature)
{
    question_t question = {0};
    judge->outlook->blocks += feature->part == PART_BLOCK;
    if (pose(&question, judge, feature) & FEATURE_POLLS) {
        judge->outlook->timed++;
        return;
    }
    question.quantity = QUANTITY_COUNT;
    bool complete = ask(judge, &question, census, feature) || judge->outlook->whole;
    bool had_size = false;
    for (size_t i = 0; i < judge->outlook->training.run_count; i++)
        had_size |= question.runs[i] != NULL && question.runs[i]->values[QUANTITY_SIZE].count > 0;
    question.quantity = QUANTITY_SIZE;
    question.timed = false;
    if (complete && had_size && question.target != NULL)
        ask(judge, &question, census, feature);
}

static bool has_blocks(const census_t *census)
{
    for (size_t i = 0; i < census->features.count; i++)
        if (((const feature_t *)map_at(&census->features, i))->part == PART_BLOCK)
            return true;
    return false;
}

static int by_identity(const void *a, const void *b)
{
    return ORDER((*(const feature_t *const *)a)->identity,
                 (*(const feature_t *const *)b)->identity);
}

/* Blocks count only if all runs have counted them. */
static void judge_census(judge_t *judge, const census_t *census)
{
    const training_t *training = &judge->outlook->training;
    bool blocks = has_blocks(training->target);
    for (size_t i = 0; i < training->run_count; i++)
        blocks &= has_blocks(training->runs[i]);
    const feature_t **features = map_sorted(&census->features, by_identity);
    for (size_t i = 0; i < census->features.count; i++)
        if ((blocks || features[i]->part != PART_BLOCK) &&
            (census == training->target ||
             !census_feature(training->target, features[i]->identity)))
            judge_feature(judge, census, features[i]);
    free(features);
}

void scale_judge(outlook_t *outlook, pool_t *pool)
{
    const training_t *training = &outlook->training;
    judge_t judge = {.outlook = outlook, .comparer = {.outlook = outlook, .pool = pool}};
    judge.comparer.terms =
        terms_make(training->controls, training->points, outlook->shape.grid.axes, pool);
    outlook->reach = judge.comparer.terms.reach;
    for (size_t i = 0; i < training->run_count; i++)
        find_timing(&judge, training->runs[i]);
    find_timing(&judge, training->target);
    judge_census(&judge, training->target);
    judge_census(&judge, training_largest(training));
    map_free(&judge.timed);
    map_free(&judge.comparer.forecasts);
    terms_free(&judge.comparer.terms);
}
