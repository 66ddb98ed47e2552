/* With no baseline to say what a rank does when it is well, these rules do. */
#include "tool/report/methods/model/excuses.h"

#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    RARE_VISITS = 4,
    MANY_BURSTS = 6,      /* cells may then hold several, so that their spacing seems uneven */
    DISK_FLOORS = 10,     /* the most that the use of a disk excuses */
    SHARED_WORK = 100000, /* what peers must take, to count as doing the same work */
};

/* The median of the cells that are notable, or 0. */
static double common_beyond(const series_t *series, const double *beyond)
{
    double *values = heap_copy(beyond, series->cell_count * sizeof(double));
    size_t count = series->cell_count, first = 0;
    model_quantile(values, count, 0);
    double second = values[count > 1 ? count - 2 : 0];
    while (first < count && values[first] <= fmax(second / 4, 0))
        first++;
    double common = model_quantile(values + first, count - first, 0.49);
    free(values);
    return common;
}

static bool is_even(const series_t *series, const double *beyond, const size_t *left_out)
{
    double notable = common_beyond(series, beyond) / 3;
    double bursts = 0, first = 0, last = 0, end = -1, shortest = INFINITY, longest = 0;
    for (size_t i = 0; i < series->cell_count; i++) {
        const cell_t *cell = &series->cells[i];
        if (beyond[i] <= notable || i == left_out[0] || i == left_out[1] || i == left_out[2])
            continue;
        bool filled = cell->gap.sum > 0.6 * cell->gap.count * cell->gap.most;
        double start = filled ? cell->before + 1 : cell->gap.visit;
        if (start > end + 1) {
            shortest = bursts > 0 ? fmin(shortest, start - last) : shortest;
            longest = bursts > 0 ? fmax(longest, start - last) : longest;
            first = bursts++ > 0 ? first : start;
            last = start;
        }
        end = filled ? cell->before + cell->gap.count : start;
    }
    double margin = fmax(first, series->all.gap.count - last);
    bool even = bursts >= MANY_BURSTS ? longest <= 2.2 * (last - first) / (bursts - 1)
                                      : longest <= 1.34 * shortest;
    return bursts >= 2 && even && margin <= 1.34 * longest + 1;
}

/* Warm-up, the final output and one fault may each add a long visit between the periodic ones. */
bool model_is_periodic(const series_t *series, const double *beyond)
{
    size_t top = 0, last = series->cell_count - 1;
    for (size_t i = 1; i <= last; i++)
        top = beyond[i] > beyond[top] || top == 0 ? i : top;
    top = beyond[top] > 2 * common_beyond(series, beyond) ? top : SIZE_MAX;
    bool cold = series->cells[0].gap.visit == 1;
    bool closing = series->cells[last].gap.visit == series->all.gap.count;
    for (unsigned choice = 0; choice < 8; choice++) {
        size_t left_out[] = {choice & 1 && cold ? 0 : SIZE_MAX,
                             choice & 2 && closing ? last : SIZE_MAX, choice & 4 ? top : SIZE_MAX};
        if (is_even(series, beyond, left_out))
            return true;
    }
    return false;
}

/* Before the first loop or phase. */
static bool is_setup(const series_t *series, const cell_t *cell)
{
    for (size_t i = 0; i <= cell->window; i++)
        if (series->track->windows[i].cut == CUT_LOOP || series->track->windows[i].cut == CUT_PHASE)
            return false;
    return true;
}

/* One rank may well do a piece of work for all. It seldom sleeps for all, or takes many times as
 * long for what all do. */
static bool may_judge_rare(const forecast_t *forecast, size_t index, gauge_t gauge)
{
    const series_t *series = forecast->series;
    const cell_t *cell = &series->cells[index];
    bool first_or_last = series->all.gap.count <= 2;
    if ((series_rank(series) == 0 && first_or_last) || is_setup(series, cell) ||
        strncmp(series->from.call, "MPI_Init", strlen("MPI_Init")) == 0)
        return false;
    return gauge == GAUGE_SLEPT || gauge == GAUGE_BLOCKED ||
           (forecast->peers >= 2 && forecast->cells[index] > SHARED_WORK &&
            model_value(cell, gauge) > 5 * forecast->cells[index]);
}

static double excused(const forecast_t *forecast, size_t index, gauge_t gauge, double floor)
{
    const series_t *series = forecast->series;
    const cell_t *cell = &series->cells[index];
    const timing_t *timing = gauge == GAUGE_BLOCKED ? &cell->call : &cell->gap;
    double visits = series->all.gap.count, allowed = 0;
    bool leader = !forecast->guided && series_rank(series) == 0;
    if (gauge != GAUGE_BLOCKED && 2 * cell->in_files > timing->most)
        allowed = leader ? INFINITY : fmin(cell->in_files, DISK_FLOORS * floor);
    if (!forecast->guided && visits < RARE_VISITS && !may_judge_rare(forecast, index, gauge))
        return INFINITY;
    if (timing->visit == 1 && (forecast->guided || visits == 1))
        return allowed +
               fmin(timing->most,
                    forecast->cells[index] +
                        (forecast->guided && !is_setup(series, cell) ? floor / 2 : 2 * floor));
    if (timing->visit == 1 || (leader && timing->visit == visits))
        return allowed + timing->most;
    return allowed;
}

void model_excuse(const forecast_t *forecast, gauge_t gauge, double *beyond, bool routine,
                  double floor)
{
    const series_t *series = forecast->series;
    bool writes = 4 * series->all.in_files > series->all.gap.most;
    double usual = 0;
    if (!forecast->guided && (routine || writes) && model_is_periodic(series, beyond))
        usual = 2.5 * common_beyond(series, beyond);
    for (size_t i = 0; i < series->cell_count; i++)
        if (beyond[i] > 0)
            beyond[i] = fmax(beyond[i] - usual - excused(forecast, i, gauge, floor), 0);
}
