/* Forecasts the cells of one edge. */
#include "tool/report/methods/model/expectation.h"

#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_PEERS = 16, /* to ask, evenly spread */
    RARE_VISITS = 4,
};

/* A rank with more work than its peer has more of any work that is added, within reason. */
static double habit(double usual, double of_other, double most)
{
    return of_other > 0 ? fmin(fmax(usual / of_other, 1), most) : 1;
}

static void follow_peers(const expectation_t *expectation, forecast_t *forecast)
{
    const series_t *series = forecast->series;
    const forecast_t *peers[MOST_PEERS];
    size_t count = 0, step = (expectation->count + MOST_PEERS - 1) / MOST_PEERS;
    for (size_t i = 0; i < expectation->count; i++) {
        const forecast_t *peer = &expectation->forecasts[i];
        if (series_rank(peer->series) != series_rank(series) && forecast->peers++ % step == 0)
            peers[count++] = peer;
    }
    for (size_t i = 0; i < series->cell_count; i++) {
        const cell_t *cell = &series->cells[i];
        double rises[MOST_PEERS], visits = cell_visits(cell, expectation->gauge);
        for (size_t k = 0; k < count; k++) {
            double value = model_peer_value(peers[k]->series, series, cell, expectation->gauge);
            double usual = forecast->usual > 0 ? peers[k]->usual : 0;
            rises[k] = fmax(value - visits * usual, 0) * habit(forecast->usual, usual, 3);
        }
        forecast->cells[i] = visits * forecast->usual + model_quantile(rises, count, 0.75);
    }
}

static void follow_series(forecast_t *forecast, const series_t *guide, gauge_t gauge)
{
    const series_t *series = forecast->series;
    double drift = habit(forecast->usual, model_usual(guide, gauge), 2);
    forecast->guided = true;
    for (size_t i = 0; i < series->cell_count; i++)
        forecast->cells[i] =
            fmax(forecast->cells[i],
                 drift * model_baseline_value(guide, series, &series->cells[i], gauge));
}

/* Work that is done once may fall to another rank in each run. */
static void follow_guide(forecast_t *forecast, const cohort_t *guide, gauge_t gauge)
{
    const series_t *series = forecast->series;
    const group_t *group = model_cohort_group(guide, series->key);
    const series_t *same = model_cohort_series(guide, series_rank(series), series->key);
    bool any = series->all.gap.count < RARE_VISITS ||
               model_cohort_rank(guide, series_rank(series)) == NULL;
    for (size_t i = 0; group != NULL && i < group->count; i++)
        if (any || group->members[i] == same)
            follow_series(forecast, group->members[i], gauge);
}

/* The first cell is left out, for its warm-up. */
static double scatter_of(const forecast_t *forecast, gauge_t gauge)
{
    const series_t *series = forecast->series;
    double squares = 0;
    for (size_t i = 1; i < series->cell_count; i++) {
        const cell_t *cell = &series->cells[i];
        double beyond = fmax(model_value(cell, gauge) - forecast->cells[i], 0);
        squares += beyond * beyond / cell_visits(cell, gauge);
    }
    return sqrt(2 * squares / fmax((double)series->cell_count - 1, 1));
}

/* The greatest are left out, as they may be the culprits'. A thread's own tells nothing. */
static double pool_scatters(double *scatters, size_t count)
{
    double squares = 0, middle = model_quantile(scatters, count, 0.49);
    size_t used = 0;
    for (; used + 1 + count / 12 < count && scatters[used] <= 4 * middle; used++)
        squares += scatters[used] * scatters[used];
    return used > 0 ? sqrt(squares / (double)used) : 0;
}

expectation_t model_expect(const group_t *group, gauge_t gauge, const cohort_t *guides,
                           size_t guide_count)
{
    expectation_t made = {gauge, heap_zeroed(group->count * sizeof(forecast_t)), group->count, 0};
    double *scatters = heap_zeroed(group->count * sizeof(double));
    for (size_t i = 0; i < group->count; i++) {
        const series_t *series = group->members[i];
        made.forecasts[i] = (forecast_t){.series = series,
                                         .usual = model_usual(series, gauge),
                                         .cells = heap_zeroed(series->cell_count * sizeof(double))};
    }
    for (size_t i = 0; i < group->count; i++) {
        follow_peers(&made, &made.forecasts[i]);
        for (size_t k = 0; k < guide_count; k++)
            follow_guide(&made.forecasts[i], &guides[k], gauge);
        scatters[i] = scatter_of(&made.forecasts[i], gauge);
    }
    made.scatter = pool_scatters(scatters, group->count);
    free(scatters);
    return made;
}

void model_expectation_free(expectation_t *expectation)
{
    for (size_t i = 0; i < expectation->count; i++)
        free(expectation->forecasts[i].cells);
    free(expectation->forecasts);
}
