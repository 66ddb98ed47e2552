/* Chooses the aspects that suit how a quantity is spread over the ranks, and holds the target
 * against the forecast of each. */
#include "tool/report/methods/scale/compare.h"

#include <math.h>
#include <string.h>

/* Only an exact or nearly exact count is trusted in a program whose order of events varies. */
static const double dynamic_error = 0.05;

/* A total that is this close to its forecast has only been shared out in another way. */
static const double conserved_within = 1.05;

/* The share of ranks that have a neighbour on one side goes from a half to nearly all. */
static const double grid_margin = 2;

/* The number of a rank's partners in a grid follows no curve for long. */
static const double geometric_margin = 2.5;

/* A quotient of this much or less may well be rounded up to its last value. */
static const double small_count = 4, small_size = 64;

typedef struct comparison {
    comparer_t *comparer;
    const question_t *question;
    const training_t *training;
    aspects_t runs[POINT_LIMIT], target;
    bool uniform;    /* all ranks have one value, in each baseline */
    bool even;       /* all but rank 0 have */
    bool scattered;  /* most have a value of their own, which the rank does not explain */
    bool everywhere; /* all baselines have it, but for one of a single rank */
    int slope;
    bool predicted;
    deviation_t *found; /* has ranks once there is one */
} comparison_t;

typedef struct bounds {
    double low, high, predicted;
} bounds_t;

static void fill_series(series_t *series, const comparison_t *comparison, aspect_t aspect)
{
    const training_t *training = comparison->training;
    for (size_t run = 0, point = 0; point < training->points; point++) {
        double low = NAN, high = NAN;
        for (; run < training->run_count && training->point_of[run] == point; run++) {
            low = fmin(low, comparison->runs[run].values[aspect]);
            high = fmax(high, comparison->runs[run].values[aspect]);
        }
        series->values[point] = isnan(low) ? NAN : (low + high) / 2;
        if (high > low)
            series->noise = fmax(series->noise, (high - low) / (high + low));
    }
}

/* That of the largest baseline's mean, were its values spread evenly over their range. */
static double sampling_error(const comparison_t *comparison)
{
    const double *values = comparison->runs[comparison->training->run_count - 1].values;
    double ranks = training_largest(comparison->training)->controls.ranks;
    double range = values[ASPECT_HIGHEST] - values[ASPECT_LOWEST];
    return range > 0 ? range / (values[ASPECT_MEAN] * sqrt(12 * ranks)) : 0;
}

static forecast_t forecast_of(comparison_t *comparison, aspect_t aspect)
{
    comparer_t *comparer = comparison->comparer;
    bool sizes = comparison->question->quantity == QUANTITY_SIZE, added;
    series_t series = {.on_grid = comparison->question->on_grid,
                       .random = comparison->scattered && aspect < ASPECT_TOTAL,
                       .resolution = sizes ? 1.0 / SIZE_STEPS : 0};
    fill_series(&series, comparison, aspect);
    if (comparison->scattered && aspect >= ASPECT_TOTAL)
        series.sampling = sampling_error(comparison);
    double key[POINT_LIMIT + 3] = {series.noise, series.sampling,
                                   series.on_grid + 2 * series.random + 4 * sizes};
    memcpy(key + 3, series.values, comparer->terms.points * sizeof(double));
    forecast_t *known =
        map_get(&comparer->forecasts, key, (comparer->terms.points + 3) * sizeof(double),
                sizeof(*known), &added);
    if (added)
        *known = regression_forecast(&comparer->terms, &series);
    forecast_t forecast = *known;
    if (comparer->outlook->is_dynamic && !sizes && forecast.fit == FIT_APPROXIMATE &&
        (aspect < ASPECT_TOTAL || forecast.error > dynamic_error))
        forecast.fit = FIT_PRUNED;
    if (comparison->question->geometric)
        forecast.margin = fmax(forecast.margin, geometric_margin);
    return forecast;
}

/* What the program rounds to: a whole row, say. */
static double unit_of(const comparison_t *comparison, aspect_t aspect, const forecast_t *forecast)
{
    quantity_t quantity = comparison->question->quantity;
    const feature_t *target = comparison->question->target;
    double steps = quantity_steps(quantity), least = INFINITY;
    uint64_t unit = 0;
    for (size_t i = 0; i < comparison->training->run_count; i++) {
        double value = comparison->runs[i].values[aspect];
        unit = value > 0 ? common_divisor(unit, (uint64_t)(value * steps)) : unit;
        least = value > 0 ? fmin(least, value) : least;
    }
    for (uint32_t i = 0; target != NULL && i < target->values[quantity].count; i++)
        unit = common_divisor(unit, target->values[quantity].items[i].low);
    bool unproven = forecast->falls && (double)unit / steps == least &&
                    least > (quantity == QUANTITY_SIZE ? small_size : small_count);
    return (unit == 0 || unproven ? 1 : (double)unit) / steps;
}

static bounds_t bounds_of(const comparison_t *comparison, aspect_t aspect,
                          const forecast_t *forecast)
{
    bounds_t bounds = {forecast->low, forecast->high, forecast->predicted};
    if (aspect < ASPECT_TOTAL) {
        double unit = unit_of(comparison, aspect, forecast);
        bounds.low = floor(bounds.low / unit + 1e-6) * unit;
        bounds.high = ceil(bounds.high / unit - 1e-6) * unit;
    }
    bounds.low = bounds.low > 1e-6 ? bounds.low / forecast->margin : 0;
    bounds.high *= forecast->margin;
    return bounds;
}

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

/* More ranks have more extreme values, so an extreme may move by the width of their spread. */
static bounds_t widened(const comparison_t *comparison, aspect_t aspect, bounds_t bounds, bool firm)
{
    double up = 0, down = 0;
    for (size_t i = 0; i < comparison->training->run_count; i++) {
        const aspects_t *run = &comparison->runs[i];
        double low = run->values[ASPECT_LOWEST], high = run->values[ASPECT_HIGHEST];
        if (high > low) {
            up = fmax(up, 1 - (firm ? run->least_positive : low) / high);
            down = fmax(down, low > 0 ? fmin(1, high / low - 1) : 1);
        }
    }
    bounds.low = aspect == ASPECT_LOWEST ? bounds.low * (1 - down) : 0;
    bounds.high = aspect == ASPECT_HIGHEST ? bounds.high * (1 + up) : INFINITY;
    return bounds;
}

/* Returns whether its curve falls. */
static bool check_aspect(comparison_t *comparison, aspect_t aspect, bool firm)
{
    forecast_t forecast = forecast_of(comparison, aspect);
    if (forecast.fit == FIT_PRUNED)
        return false;
    bounds_t bounds = bounds_of(comparison, aspect, &forecast);
    double root = comparison->target.values[ASPECT_ROOT];
    if (aspect == ASPECT_EVERY)
        check_levels(comparison, aspect, &forecast, bounds);
    else if (aspect != ASPECT_ROOT)
        check_levels(comparison, aspect, &forecast, widened(comparison, aspect, bounds, firm));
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
    forecast_t lowest = forecast_of(comparison, ASPECT_LOWEST);
    forecast_t highest = forecast_of(comparison, ASPECT_HIGHEST);
    if (lowest.fit == FIT_PRUNED || highest.fit == FIT_PRUNED)
        return false;
    bounds_t from = bounds_of(comparison, ASPECT_LOWEST, &lowest);
    bounds_t to = bounds_of(comparison, ASPECT_HIGHEST, &highest);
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
    forecast_t mean = forecast_of(comparison, ASPECT_MEAN);
    *forecast = forecast_of(comparison, ASPECT_TOTAL);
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
    bounds_t bounds = bounds_of(comparison, aspect, forecast);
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
    return whole.fit != FIT_PRUNED && observed >= whole.low / conserved_within &&
           observed <= whole.high * conserved_within;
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
