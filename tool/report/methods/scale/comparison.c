/* Makes the series of an aspect, and turns its forecast into bounds. */
#include "tool/report/methods/scale/comparison.h"

#include <math.h>
#include <string.h>

/* Only an exact or nearly exact count is trusted in a program whose order of events varies. */
static const double dynamic_error = 0.05;

/* The number of a rank's partners in a grid follows no curve for long. */
static const double geometric_margin = 2.5;

/* A quotient of this much or less may well be rounded up to its last value. */
static const double small_count = 4, small_size = 64;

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

forecast_t comparison_forecast(comparison_t *comparison, aspect_t aspect)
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

bounds_t comparison_bounds(const comparison_t *comparison, aspect_t aspect,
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

bounds_t comparison_widen(const comparison_t *comparison, aspect_t aspect, bounds_t bounds,
                          bool firm)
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
