/* Vrisha's test of the run as a whole. Each sample is one rank: its controls on one side, all its
 * predictable features on the other. The canonical variates of a rank's controls predict its
 * behaviour, and the distance from that is held against the largest baseline's, when that is
 * predicted from the others. */
#include "tool/report/base/heap.h"
#include "tool/report/methods/scale/kcca.h"
#include "tool/report/methods/scale/scale.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    RANKS_SAMPLED = 8,
    RUNS_SAMPLED = 10,
    SAMPLE_LIMIT = RANKS_SAMPLED * (RUNS_SAMPLED + 1),
};

static const double ridge = 1e-4, least_correlation = 0.3;
static const double rank_width = 0.25; /* of the kernel on a rank's place from 0 to 1 */
static const double least_range = 0.1; /* by which a feature's logarithm is divided */
static const double limit_factor = 1.5, limit_allowance = 1;

typedef struct sample {
    const census_t *census;
    uint32_t rank;
} sample_t;

/* The baselines' come first, the largest from `held`; the target's start at `trained`. */
typedef struct samples {
    sample_t items[SAMPLE_LIMIT];
    size_t held, trained, count;
} samples_t;

static void sample_run(samples_t *samples, const census_t *census)
{
    uint64_t ranks = census->controls.ranks, count = MIN(ranks, RANKS_SAMPLED);
    for (uint64_t i = 0; i < count; i++) {
        uint32_t rank = (uint32_t)(i * (ranks - 1) / MAX(count - 1, 1));
        if (ranks_contain(&census->ranks, rank))
            samples->items[samples->count++] = (sample_t){census, rank};
    }
}

/* One run for each of the largest points. */
static void choose(samples_t *samples, const training_t *training)
{
    for (size_t i = 0; i < training->run_count; i++) {
        size_t point = training->point_of[i];
        if (point + RUNS_SAMPLED < training->points ||
            (i > 0 && training->point_of[i - 1] == point))
            continue;
        samples->held = samples->count;
        sample_run(samples, training->runs[i]);
    }
    samples->trained = samples->count;
    sample_run(samples, training->target);
}

/* Linear in the logarithms of the sizes, so that it extrapolates, and Gaussian in the rank. */
static double control_kernel(sample_t a, sample_t b)
{
    const controls_t *x = &a.census->controls, *y = &b.census->controls;
    double product = 1 + log2(x->ranks) * log2(y->ranks);
    for (uint32_t i = 0; i < x->size_count; i++)
        product += log2((double)x->sizes[i]) * log2((double)y->sizes[i]);
    double apart = a.rank / fmax(1, x->ranks - 1.0) - b.rank / fmax(1, y->ranks - 1.0);
    double alike = exp(-apart * apart / (2 * rank_width * rank_width));
    return product * (1 + (a.rank == 0 && b.rank == 0) + alike / 100);
}

/* The kernel of behaviour is linear in the scaled logarithms of the features. */
static void add_behaviour(double *kernel, const samples_t *samples, feature_key_t which)
{
    double values[SAMPLE_LIMIT], low = INFINITY, high = 0;
    const feature_t *feature = NULL;
    bool varies = false;
    for (size_t i = 0; i < samples->count; i++) {
        sample_t sample = samples->items[i];
        if (i == 0 || sample.census != samples->items[i - 1].census)
            feature = census_feature(sample.census, which.identity);
        double value = feature ? levels_at(&feature->values[which.quantity], sample.rank, 0) : 0;
        values[i] = log1p(value / quantity_steps(which.quantity));
        varies |= values[i] != values[0];
        low = i < samples->trained ? fmin(low, values[i]) : low;
        high = i < samples->trained ? fmax(high, values[i]) : high;
    }
    for (size_t i = 0; varies && i < samples->count; i++)
        values[i] = (values[i] - low) / (least_range + high - low);
    for (size_t i = 0; varies && i < samples->count; i++)
        for (size_t k = 0; k < samples->count; k++)
            kernel[i * samples->count + k] += values[i] * values[k];
}

static double variate(const kcca_t *kcca, size_t pair, const double *row)
{
    double sum = 0;
    for (size_t i = 0; i < kcca->samples; i++)
        sum += kcca->weights[pair * kcca->samples + i] * row[i];
    return sum;
}

/* The prediction is a weighted sum of the trained samples, so the kernel gives its distance. */
static double distance_of(const kcca_t *kcca, const double *x, const double *y, size_t order,
                          size_t sample)
{
    double shares[SAMPLE_LIMIT] = {0}, square = y[sample * order + sample];
    for (size_t pair = 0; pair < kcca->count; pair++) {
        double own = variate(kcca, pair, x + sample * order);
        for (size_t i = 0; i < kcca->samples; i++)
            shares[i] += own * variate(kcca, pair, x + i * order);
    }
    for (size_t i = 0; i < kcca->samples; i++) {
        square -= 2 * shares[i] * y[sample * order + i];
        for (size_t k = 0; k < kcca->samples; k++)
            square += shares[i] * shares[k] * y[i * order + k];
    }
    return sqrt(fmax(square, 0));
}

/* Trains on the samples before `first`, and gives the greatest distance of those up to `end`. */
static trend_t test(double *x, double *y, size_t order, size_t first, size_t end)
{
    kcca_t kcca;
    kcca_centre(x, order, first);
    kcca_centre(y, order, first);
    trend_t trend = {.known = kcca_solve(&kcca, x, y, order, first, ridge, least_correlation)};
    trend.directions = kcca.count;
    trend.correlation = kcca.count > 0 ? kcca.correlations[0] : 0;
    for (size_t i = first; trend.known && i < end; i++)
        trend.distance = fmax(trend.distance, distance_of(&kcca, x, y, order, i));
    kcca_free(&kcca);
    return trend;
}

void scale_trend(outlook_t *outlook)
{
    if (!outlook->whole || !kcca_available()) {
        outlook->trend.obstacle =
            outlook->whole ? "liblapacke.so.3 cannot be loaded. Install LAPACKE (Debian: "
                             "liblapacke), or add its folder to LD_LIBRARY_PATH"
                           : "the run has not finished";
        return;
    }
    samples_t samples = {0};
    choose(&samples, &outlook->training);
    size_t order = samples.count;
    double *x = heap_zeroed(order * order * sizeof(double));
    double *y = heap_zeroed(order * order * sizeof(double));
    for (size_t i = 0; i < order * order; i++)
        x[i] = control_kernel(samples.items[i / order], samples.items[i % order]);
    map_t aside = {0};
    for (size_t i = 0; i < outlook->deviation_count; i++)
        if (outlook->deviations[i].finding == 0)
            map_get(&aside, &outlook->deviations[i].feature->identity, sizeof(uint64_t), 1, NULL);
    for (size_t i = 0; i < outlook->predicted_count; i++)
        if (map_find(&aside, &outlook->predicted[i].identity, sizeof(uint64_t)) == NULL)
            add_behaviour(y, &samples, outlook->predicted[i]);
    map_free(&aside);
    trend_t rehearsal = test(x, y, order, samples.held, samples.trained);
    outlook->trend = test(x, y, order, samples.trained, order);
    outlook->trend.known &= rehearsal.known;
    outlook->trend.obstacle = outlook->trend.known ? NULL : "its eigenproblem has no solution";
    outlook->trend.limit =
        limit_factor * rehearsal.distance * fmax(1, outlook->reach) + limit_allowance;
    free(x);
    free(y);
}
