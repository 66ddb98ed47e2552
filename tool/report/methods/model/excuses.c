/* With no baseline to say what a rank does when it is well, these rules do. */
#include "tool/report/methods/model/excuses.h"

#include <math.h>
#include <string.h>

enum {
    RARE_VISITS = 4,
    DISK_FLOORS = 10,     /* the most that the use of a disk excuses */
    SHARED_WORK = 100000, /* what peers must take, to count as doing the same work */
};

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

/* One hiccup spoils a rank's own rhythm, but not its step with the others. */
static bool is_routine(const series_t *series, const double *beyond, const rhythm_t *routine)
{
    bool writes = 4 * series->all.in_files > series->all.gap.most;
    if (routine->count == 0)
        return writes && model_is_periodic(series, beyond);
    return model_is_periodic(series, beyond) || model_keeps_step(routine, series, beyond);
}

void model_excuse(const forecast_t *forecast, gauge_t gauge, double *beyond,
                  const rhythm_t *routine, double floor)
{
    const series_t *series = forecast->series;
    bool periodic = !forecast->guided && is_routine(series, beyond, routine);
    double usual = periodic ? 2.5 * model_common_beyond(series, beyond) : 0;
    for (size_t i = 0; i < series->cell_count; i++)
        if (beyond[i] > 0)
            beyond[i] = fmax(beyond[i] - usual - excused(forecast, i, gauge, floor), 0);
}
