/* Chooses the aspects that suit how a quantity is spread over the ranks, and holds the target
 * against the forecast of each. */
#include "tool/report/methods/scale/comparison.h"

#include <math.h>

/* A total that is this close to its forecast has only been shared out in another way. */
static const double conserved_within = 1.05;

/* The share of ranks that have a neighbour on one side goes from a half to nearly all. */
static const double grid_margin = 2;

static double error_of(double predicted, double observed)
{
    return fabs(log((observed + 0.5) / (predicted + 0.5)));
}

/* Adds ranks to the deviation, which describes the worst of them. */
static void note(comparison_t *comparison, aspect_t aspect, const forecast_t *forecast,
                 bounds_t bounds, double observed, const ranks_t *ranks)
{
    deviation_t *found = comparison->found;
    if ((observed >= bounds.low && observed <= bounds.high) || ranks->count == 0)
        return;
    ranks_merge(&found->ranks, ranks);
    double error = error_of(bounds.predicted, observed);
    if (error < found->error)
        return;
    bool counts = comparison->question->quantity == QUANTITY_COUNT;
    found->aspect = aspect;
    found->change = observed > bounds.high
                        ? counts && bounds.high == 0 ? CHANGE_APPEARED : CHANGE_ROSE
                    : counts && observed == 0 ? CHANGE_VANISHED
                                              : CHANGE_FELL;
    found->predicted = bounds.predicted;
    found->observed = observed;
    found->error = error;
    found->fit = forecast->fit;
    found->by_grid = forecast->curve.term->basis != BASIS_PLAIN;
    found->curve = curve_text(&forecast->curve, comparison->comparer->pool);
}

/* The ranks of the target that have no value. The caller frees them. */
static ranks_t ranks_without(const comparison_t *comparison)
{
    const census_t *census = comparison->training->target;
    const feature_t *target = comparison->question->target;
    ranks_t others = ranks_complement(&census->ranks, census->controls.ranks);
    for (uint32_t i = 0; target != NULL && i < target->values[QUANTITY_COUNT].count; i++)
        ranks_merge(&others, &target->values[QUANTITY_COUNT].items[i].ranks);
    ranks_t without = ranks_complement(&others, census->controls.ranks);
    ranks_free(&others);
    return without;
}

static void note_level(comparison_t *comparison, aspect_t aspect, const forecast_t *forecast,
                       bounds_t bounds, double value, const ranks_t *ranks)
{
    if (value >= bounds.low && value <= bounds.high)
        return;
    ranks_t outside = ranks_complement(ranks, comparison->training->target->controls.ranks);
    if (aspect != ASPECT_EVERY)
        ranks_add(&outside, 0);
    ranks_t concerned = ranks_complement(&outside, comparison->training->target->controls.ranks);
    note(comparison, aspect, forecast, bounds, value, &concerned);
    ranks_free(&outside);
    ranks_free(&concerned);
}

static void check_levels(comparison_t *comparison, aspect_t aspect, const forecast_t *forecast,
                         bounds_t bounds)
{
    quantity_t quantity = comparison->question->quantity;
    const feature_t *target = comparison->question->target;
    for (uint32_t i = 0; target != NULL && i < target->values[quantity].count; i++) {
        const level_t *level = &target->values[quantity].items[i];
        note_level(comparison, aspect, forecast, bounds,
                   level_value(level) / quantity_steps(quantity), &level->ranks);
    }
    const double *values = comparison->target.values;
    if (quantity == QUANTITY_COUNT && fmin(values[ASPECT_ROOT], values[ASPECT_LOWEST]) == 0) {
        ranks_t without = ranks_without(comparison);
        note_level(comparison, aspect, forecast, bounds, 0, &without);
        ranks_free(&without);
    }
}

/* Returns whether its curve falls. */
static bool check_aspect(comparison_t *comparison, aspect_t aspect, bool firm)
{
    forecast_t forecast = comparison_forecast(comparison, aspect);
    if (forecast.fit == FIT_PRUNED)
        return false;
    if (comparison->found->ranks.count == 0 && forecast.fit > comparison->found->fit)
        comparison->found->fit = forecast.fit;
    bounds_t bounds = comparison_bounds(comparison, aspect, &forecast);
    double root = comparison->target.values[ASPECT_ROOT];
    if (aspect == ASPECT_EVERY)
        check_levels(comparison, aspect, &forecast, bounds);
    else if (aspect != ASPECT_ROOT)
        check_levels(comparison, aspect, &forecast,
                     comparison_widen(comparison, aspect, bounds, firm));
    else if (!isnan(root))
        note(comparison, aspect, &forecast, bounds, root, &(ranks_t){&(rank_range_t){0, 0}, 1});
    comparison->predicted |= aspect != ASPECT_LOWEST;
    return forecast.falls;
}

static double between(double from, double to, double share)
{
    return from + (to - from) * share;
}

/* A value that is a straight line in the rank has a forecast for each rank, between its ends. */
static bool check_by_rank(comparison_t *comparison)
{
    forecast_t lowest = comparison_forecast(comparison, ASPECT_LOWEST);
    forecast_t highest = comparison_forecast(comparison, ASPECT_HIGHEST);
    if (lowest.fit == FIT_PRUNED || highest.fit == FIT_PRUNED)
        return false;
    bounds_t from = comparison_bounds(comparison, ASPECT_LOWEST, &lowest);
    bounds_t to = comparison_bounds(comparison, ASPECT_HIGHEST, &highest);
    const census_t *census = comparison->training->target;
    const feature_t *target = comparison->question->target;
    quantity_t quantity = comparison->question->quantity;
    for (uint32_t i = 0; target != NULL && i < target->values[quantity].count; i++) {
        const level_t *level = &target->values[quantity].items[i];
        for (size_t k = 0; k < level->ranks.count; k++) {
            rank_range_t range = level->ranks.ranges[k];
            for (uint32_t rank = range.first + (range.first == 0); rank <= range.last; rank++) {
                double share = (rank - 1) / fmax(1, census->controls.ranks - 2.0);
                share = comparison->slope > 0 ? share : 1 - share;
                bounds_t bounds = {between(from.low, to.low, share),
                                   between(from.high, to.high, share),
                                   between(from.predicted, to.predicted, share)};
                note(comparison, ASPECT_HIGHEST, &highest, bounds,
                     level_value(level) / quantity_steps(quantity),
                     &(ranks_t){&(rank_range_t){rank, rank}, 1});
            }
        }
    }
    comparison->predicted = true;
    return true;
}

/* The total, or the mean if that follows a curve better. */
static aspect_t forecast_whole(comparison_t *comparison, forecast_t *forecast)
{
    forecast_t mean = comparison_forecast(comparison, ASPECT_MEAN);
    *forecast = comparison_forecast(comparison, ASPECT_TOTAL);
    bool sizes = comparison->question->quantity == QUANTITY_SIZE;
    if (mean.fit < forecast->fit ||
        (mean.fit == forecast->fit && !sizes && mean.error >= forecast->error))
        return ASPECT_TOTAL;
    *forecast = mean;
    return ASPECT_MEAN;
}

static void check_whole(comparison_t *comparison, aspect_t aspect, const forecast_t *forecast)
{
    const feature_t *target = comparison->question->target;
    double observed = comparison->target.values[aspect];
    bounds_t bounds = comparison_bounds(comparison, aspect, forecast);
    bounds.low = comparison->question->timed ? 0 : bounds.low;
    if (isnan(observed) || (observed >= bounds.low && observed <= bounds.high))
        return;
    bool lost = comparison->question->quantity == QUANTITY_COUNT && observed < bounds.low;
    ranks_t ranks = lost ? ranks_without(comparison) : (ranks_t){0};
    if (ranks.count == 0 && target != NULL)
        ranks = levels_ranks(&target->values[comparison->question->quantity]);
    note(comparison, aspect, forecast, bounds, observed, &ranks);
    ranks_free(&ranks);
}

static bool is_conserved(comparison_t *comparison)
{
    forecast_t whole;
    double observed = comparison->target.values[forecast_whole(comparison, &whole)];
    double within = conserved_within + 2 * whole.error;
    return whole.fit != FIT_PRUNED && observed >= whole.predicted / within &&
           observed <= whole.predicted * within;
}

/* Returns whether a curve falls. */
static bool check_varied(comparison_t *comparison)
{
    forecast_t whole;
    aspect_t aspect = forecast_whole(comparison, &whole);
    bool falls = false, firm = whole.fit > FIT_APPROXIMATE;
    if (!comparison->scattered)
        falls |= check_aspect(comparison, ASPECT_ROOT, firm);
    if (comparison->slope == 0 || !check_by_rank(comparison)) {
        falls |= check_aspect(comparison, ASPECT_HIGHEST, firm);
        falls |= !comparison->scattered && check_aspect(comparison, ASPECT_LOWEST, firm);
    }
    if (whole.fit == FIT_PRUNED || comparison->even || !comparison->everywhere)
        return falls;
    comparison->predicted = true;
    whole.margin *= comparison->question->on_grid ? grid_margin : 1;
    if (comparison->found->ranks.count == 0)
        check_whole(comparison, aspect, &whole);
    return falls;
}

static void check_timed(comparison_t *comparison)
{
    forecast_t whole;
    aspect_t aspect = forecast_whole(comparison, &whole);
    comparison->predicted = whole.fit == FIT_EXACT && whole.high > 0;
    if (comparison->predicted)
        check_whole(comparison, aspect, &whole);
}

static void survey(comparison_t *comparison)
{
    const training_t *training = comparison->training;
    const question_t *question = comparison->question;
    comparison->uniform = comparison->even = comparison->everywhere = true;
    comparison->scattered = comparison->predicted = false;
    comparison->target = aspects_of(training->target, question->target, question->quantity);
    for (size_t i = 0; i < training->run_count; i++) {
        const aspects_t *run = &comparison->runs[i];
        comparison->runs[i] = aspects_of(training->runs[i], question->runs[i], question->quantity);
        comparison->uniform &= run->uniform;
        comparison->even &= !(run->values[ASPECT_LOWEST] < run->values[ASPECT_HIGHEST]);
        comparison->everywhere &=
            question->runs[i] != NULL || training->runs[i]->controls.ranks == 1;
        comparison->scattered |= run->slope == 0 && run->distinct > 4 &&
                                 2 * run->distinct >= training->runs[i]->controls.ranks;
        comparison->slope = comparison->scattered ? 0 : run->slope;
    }
}

answer_t compare_quantity(comparer_t *comparer, const question_t *question, deviation_t *deviation)
{
    comparison_t comparison;
    comparison.comparer = comparer;
    comparison.question = question;
    comparison.training = &comparer->outlook->training;
    comparison.found = deviation;
    *deviation = (deviation_t){.quantity = question->quantity};
    survey(&comparison);
    bool falls = false;
    if (question->timed)
        check_timed(&comparison);
    else
        falls = comparison.uniform ? check_aspect(&comparison, ASPECT_EVERY, true)
                                   : check_varied(&comparison);
    if (deviation->ranks.count == 0)
        return comparison.predicted ? ANSWER_AS_PREDICTED : ANSWER_PRUNED;
    bool dealt = comparer->outlook->is_dynamic && question->quantity == QUANTITY_COUNT;
    if ((falls || dealt) && deviation->aspect < ASPECT_TOTAL && is_conserved(&comparison))
        deviation->excuse = "the same total, shared out unevenly";
    return ANSWER_DEVIATES;
}
