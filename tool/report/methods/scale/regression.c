/* Weighted least squares for each term, with the errors of leave-one-out cross-validation in closed
 * form: a residual, divided by one minus its point's leverage. */
#include "tool/report/methods/scale/regression.h"

#include <math.h>
#include <string.h>

static const double exact_within = 1e-6;
static const double noisy_above = 0.05, pruned_above = 0.25;

/* Curves count as rivals of the best up to this multiple of its error, plus the allowance. */
static const double rival_factor = 2, rival_allowance = 0.01;

/* A falling curve is mostly a quotient, which the program rounds. */
static const double margin_exact = 1.3, margin_falling = 1.6, margin_thin = 1.8,
                    margin_two_points = 2.5, margin_approximate = 1.6, margin_per_error = 3;

/* The points in use. */
typedef struct sample {
    size_t count;
    size_t at[POINT_LIMIT];
    double y[POINT_LIMIT];
    double weight[POINT_LIMIT]; /* so that errors are relative */
    size_t distinct;
    const series_t *series;
} sample_t;

typedef struct trial {
    curve_t curve;
    double error; /* INFINITY if the curve does not apply */
} trial_t;

static sample_t sample_of(const series_t *series, size_t first, size_t points)
{
    sample_t sample;
    sample.series = series;
    sample.count = sample.distinct = 0;
    double least = INFINITY;
    for (size_t i = first; i < points; i++) {
        double y = series->values[i];
        if (isnan(y))
            continue;
        bool seen = false;
        for (size_t k = 0; k < sample.count; k++)
            seen |= sample.y[k] == y;
        sample.distinct += !seen;
        sample.at[sample.count] = i;
        sample.y[sample.count++] = y;
        least = y > 0 && y < least ? y : least;
    }
    for (size_t k = 0; k < sample.count; k++) {
        double size = isinf(least) ? 1 : fmax(sample.y[k], least);
        sample.weight[k] = 1 / (size * size);
    }
    return sample;
}

/* With `exactly`, the error is 0 or infinite. */
static trial_t try_curve(const term_t *term, const sample_t *sample, bool offset, bool exactly)
{
    const trial_t unfit = {{term, 0, 0}, INFINITY};
    double x[POINT_LIMIT], weights = 0, x_mean = 0, y_mean = 0, xx = 0, xy = 0;
    for (size_t k = 0; k < sample->count; k++) {
        x[k] = term->values[sample->at[k]];
        weights += sample->weight[k];
        x_mean += sample->weight[k] * x[k];
        y_mean += sample->weight[k] * sample->y[k];
    }
    x_mean = offset ? x_mean / weights : 0;
    y_mean = offset ? y_mean / weights : 0;
    for (size_t k = 0; k < sample->count; k++) {
        xx += sample->weight[k] * (x[k] - x_mean) * (x[k] - x_mean);
        xy += sample->weight[k] * (x[k] - x_mean) * (sample->y[k] - y_mean);
    }
    if (xx <= 1e-20 * weights * x_mean * x_mean)
        return unfit;

    trial_t trial = {{term, y_mean - xy / xx * x_mean, xy / xx}, 0};
    for (size_t k = 0; k < sample->count; k++) {
        double dx = x[k] - x_mean, residual = sample->y[k] - y_mean - trial.curve.factor * dx;
        if (exactly) {
            double excess = fabs(residual) - sample->series->resolution;
            if (excess > 0 && excess * excess * sample->weight[k] > exact_within * exact_within)
                return unfit;
            continue;
        }
        double rest = 1 - sample->weight[k] * ((offset ? 1 / weights : 0) + dx * dx / xx);
        if (rest < 1e-9)
            return unfit;
        trial.error += sample->weight[k] * residual * residual / (rest * rest);
    }
    trial.error = sqrt(trial.error / (double)sample->count);
    return trial;
}

/* Among so many terms, one meets three points by chance, and one of a grid's a step or noise. */
static bool applies(const term_t *term, const sample_t *sample, bool exactly)
{
    if (exactly && sample->count <= 3 && sample->distinct > 1 && !term->common)
        return false;
    if (term->basis == BASIS_PLAIN || (term->basis == BASIS_GRID && sample->series->on_grid))
        return true;
    return exactly && sample->distinct > 2;
}

static double value_at(const curve_t *curve, size_t point)
{
    return fmax(0, curve->offset + curve->factor * curve->term->values[point]);
}

/* A share shrinks but stays above zero, so a curve that crosses it is not to be trusted, nor a
 * rough one that comes close. */
static bool heads_for_zero(const curve_t *curve, size_t target, bool exactly)
{
    double part = curve->factor * curve->term->values[target];
    double greater = fmax(curve->offset, part);
    return curve->offset + part < greater * (exactly ? 1e-6 : 0.5);
}

/* Enough to believe an exact curve of two parameters. */
static bool is_rich(const sample_t *sample)
{
    return sample->count > 3 && sample->distinct > 2;
}

/* Widens the forecast to all curves whose error is within the limit. */
static void span(forecast_t *forecast, const terms_t *terms, const sample_t *sample, double limit)
{
    bool exactly = limit == 0;
    /* An offset and a factor of 0 would only give the constant again. */
    int forms = sample->distinct > 1 && sample->count > 2 ? 2 : 1;
    for (size_t i = 0; i < terms->count; i++) {
        const term_t *term = &terms->items[i];
        for (int form = 0; form < forms && applies(term, sample, exactly); form++) {
            trial_t trial = try_curve(term, sample, form == 1, exactly);
            if (trial.error > limit || (exactly && trial.curve.factor < 0 && !is_rich(sample)) ||
                heads_for_zero(&trial.curve, terms->points, exactly))
                continue;
            double value = value_at(&trial.curve, terms->points);
            if (forecast->curve.term == NULL || trial.error < 0.9 * forecast->error) {
                forecast->curve = trial.curve;
                forecast->error = trial.error;
                forecast->predicted = value;
                forecast->falls = value < 0.99 * sample->y[sample->count - 1];
            }
            forecast->low = fmin(forecast->low, value);
            forecast->high = fmax(forecast->high, value);
        }
    }
}

static const forecast_t none = {.low = INFINITY};

static forecast_t exact(const terms_t *terms, const sample_t *sample, bool whole)
{
    forecast_t forecast = none;
    if (sample->count < (sample->distinct > 1 ? 3 : 2) || sample->series->random ||
        sample->series->noise > exact_within ||
        (sample->distinct > 1 && sample->y[sample->count - 2] == 0))
        return forecast;
    span(&forecast, terms, sample, 0);
    if (forecast.curve.term == NULL)
        return forecast;
    bool firm = whole && (sample->distinct == 1 ? sample->count > 2 : is_rich(sample)) &&
                (forecast.curve.term->basis == BASIS_PLAIN || sample->series->on_grid);
    forecast.fit = firm ? FIT_EXACT : FIT_THIN;
    /* The ranks at a grid's edge go on as before when it gains an interior. */
    if (sample->series->on_grid && !forecast.falls && sample->distinct <= 2)
        forecast.low = fmin(forecast.low, sample->y[sample->count - 1]);
    forecast.margin = sample->count == 2 ? margin_two_points
                      : !firm            ? margin_thin
                      : forecast.falls   ? margin_falling
                                         : margin_exact;
    return forecast;
}

static bool is_monotonic(const sample_t *sample)
{
    bool rises = false, falls = false;
    for (size_t k = 1; k < sample->count; k++) {
        rises |= sample->y[k] > sample->y[k - 1];
        falls |= sample->y[k] < sample->y[k - 1];
    }
    return !rises || !falls;
}

static forecast_t approximate(const terms_t *terms, const sample_t *sample)
{
    forecast_t best = none, forecast = none;
    if (sample->count >= 3)
        span(&best, terms, sample, pruned_above);
    double error = fmax(best.error, fmax(sample->series->noise, sample->series->sampling));
    bool monotonic = is_monotonic(sample);
    if (best.curve.term == NULL || error > (monotonic ? pruned_above : pruned_above / 2))
        return none;
    span(&forecast, terms, sample, rival_factor * error + rival_allowance);
    /* Noise can pass for a trend. */
    for (size_t k = monotonic ? sample->count - 1 : 0; error > noisy_above && k < sample->count;
         k++) {
        forecast.low = fmin(forecast.low, sample->y[k]);
        forecast.high = fmax(forecast.high, sample->y[k]);
    }
    forecast.fit = FIT_APPROXIMATE;
    forecast.error = error;
    forecast.margin = (sample->count > 3 ? margin_approximate : margin_two_points) *
                      exp(margin_per_error * error * fmax(1, terms->reach));
    return forecast;
}

/* The smallest runs are often special: with two ranks, nobody forwards and both neighbours are one.
 */
forecast_t regression_forecast(const terms_t *terms, const series_t *series)
{
    sample_t all = sample_of(series, 0, terms->points);
    forecast_t forecast = exact(terms, &all, true);
    if (forecast.fit != FIT_PRUNED || all.count < 3)
        return forecast;

    size_t zeros = 0;
    while (zeros + 1 < all.count && all.y[zeros] == 0)
        zeros++;
    sample_t later = sample_of(series, all.at[zeros > 0 ? zeros : 1], terms->points);
    if (zeros > 0 || later.count > 2)
        forecast = exact(terms, &later, false);
    if (zeros > 0)
        return forecast.fit != FIT_PRUNED ? forecast : approximate(terms, &later);

    forecast_t rough = approximate(terms, &all);
    if (forecast.fit == FIT_PRUNED)
        return rough.fit == FIT_PRUNED && later.count > 3 ? approximate(terms, &later) : rough;
    if (later.count == 3 && later.distinct > 1) {
        forecast.low = fmin(forecast.low, rough.low);
        forecast.high = fmax(forecast.high, rough.high);
    }
    return forecast;
}

static const char *figure(double value, pool_t *pool)
{
    return pool_format(pool, fabs(value) >= 1e4 && fabs(value) < 1e12 ? "%.0f" : "%.4g", value);
}

const char *curve_text(const curve_t *curve, pool_t *pool)
{
    const char *name = curve->term->name, *factor = figure(fabs(curve->factor), pool);
    if (name[0] == '\0' || curve->factor == 0)
        return figure(curve->offset + curve->factor * curve->term->values[0], pool);
    bool plain = name[0] != '/' && strcmp(factor, "1") == 0;
    const char *product =
        plain ? name : pool_format(pool, "%s%s%s", factor, name[0] == '/' ? "" : "*", name);
    if (fabs(curve->offset) <= 1e-9 * fabs(curve->factor * curve->term->values[0]))
        return product;
    if (curve->offset < 0 && curve->factor > 0)
        return pool_format(pool, "%s - %s", product, figure(-curve->offset, pool));
    return pool_format(pool, "%s %c %s", figure(curve->offset, pool), curve->factor < 0 ? '-' : '+',
                       product);
}
