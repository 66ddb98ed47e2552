/* Finds the usual time of an edge, and what other ranks and runs took for the same visits. */
#include "tool/report/methods/model/visits.h"

#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>

enum {
    FEW_VISITS = 4,
    IN_STEP = 2, /* visits by which ranks that were stopped in one loop may differ */
};

double model_value(const cell_t *cell, gauge_t gauge)
{
    const double values[] = {[GAUGE_OWN] = cell->gap.sum,
                             [GAUGE_PEAK] = cell->gap.most,
                             [GAUGE_SLEPT] = cell->slept,
                             [GAUGE_BLOCKED] = cell->blocked,
                             [GAUGE_WALL] = cell->gap.sum + cell->lost};
    return values[gauge];
}

double model_deviation(const timing_t *timing)
{
    if (timing->count < 2)
        return 0;
    double mean = timing->sum / timing->count;
    return sqrt(fmax(timing->squares / timing->count - mean * mean, 0));
}

timing_t model_without_longest(const timing_t *timing)
{
    return (timing_t){.count = timing->count - 1,
                      .sum = timing->sum - timing->most,
                      .squares = timing->squares - timing->most * timing->most};
}

typedef struct weighted {
    double value, weight;
} weighted_t;

/* Also for plain doubles. */
static int by_first_double(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

double model_quantile(double *values, size_t count, double share)
{
    heap_sort(values, count, sizeof(double), by_first_double);
    return count > 0 ? values[(size_t)(share * (double)(count - 1) + 0.5)] : 0;
}

double model_level(const series_t *series, gauge_t gauge, double share)
{
    size_t count = series->cell_count, at = 0;
    weighted_t *levels = heap_resize(NULL, count * sizeof(*levels));
    for (size_t i = 0; i < count; i++) {
        const cell_t *cell = &series->cells[i];
        levels[i] =
            (weighted_t){model_value(cell, gauge) / cell_visits(cell, gauge), cell->gap.count};
    }
    heap_sort(levels, count, sizeof(*levels), by_first_double);
    for (double left = share * series->all.gap.count; at + 1 < count && levels[at].weight < left;)
        left -= levels[at++].weight;
    double level = levels[at].value;
    free(levels);
    return level;
}

double model_usual(const series_t *series, gauge_t gauge)
{
    const timing_t *all = &series->all.gap;
    if (all->count == 1)
        return 0;
    double level = model_level(series, gauge, 0.25);
    if (all->count < FEW_VISITS)
        return gauge == GAUGE_SLEPT || gauge == GAUGE_BLOCKED ? (series->cell_count > 1 ? level : 0)
                                                              : all->least;
    /* One long visit must not make itself usual, as it would in a series of few cells. */
    timing_t rest = model_without_longest(all);
    double mean = rest.sum / rest.count;
    if (gauge == GAUGE_PEAK)
        return fmin(level, mean + 3 * model_deviation(&rest));
    return gauge == GAUGE_WALL ? fmin(level, mean + series->all.lost / all->count) : level;
}

static double part_of_cell(const cell_t *cell, double visits, gauge_t gauge)
{
    double value = model_value(cell, gauge);
    if (gauge == GAUGE_OWN)
        return fmin(value - (cell->gap.count - visits) * cell->gap.least, visits * cell->gap.most);
    return gauge == GAUGE_WALL    ? value * visits / cell->gap.count
           : gauge == GAUGE_SLEPT ? fmin(value, visits * cell->gap.most)
                                  : value;
}

/* The first cell that ends after this visit, or after this moment. */
static const cell_t *first_cell_past(const series_t *series, double point, bool by_time)
{
    size_t low = 0, high = series->cell_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const cell_t *cell = &series->cells[middle];
        double end = by_time ? series_window(series, cell)->ended : cell->before + cell->gap.count;
        if (end > point)
            high = middle;
        else
            low = middle + 1;
    }
    return &series->cells[low];
}

/* Visits that the series does not have count as its average ones. */
static double value_of_visits(const series_t *series, double before, double count, gauge_t gauge)
{
    const cell_t *end = series->cells + series->cell_count;
    double value = 0, last = before + count;
    for (const cell_t *cell = first_cell_past(series, before, false);
         cell < end && cell->before < last; cell++) {
        double visits = fmin(last, cell->before + cell->gap.count) - fmax(before, cell->before);
        double part = part_of_cell(cell, visits, gauge);
        value = gauge == GAUGE_PEAK ? fmax(value, part) : value + part;
    }
    double missing = fmin(last - series->all.gap.count, count);
    if (missing <= 0)
        return value;
    if (gauge == GAUGE_PEAK)
        return fmax(value, series->all.gap.sum / series->all.gap.count);
    return value + missing * model_value(&series->all, gauge) / series->all.gap.count;
}

double model_peer_value(const series_t *other, const series_t *series, const cell_t *cell,
                        gauge_t gauge)
{
    if (fabs(other->all.gap.count - series->all.gap.count) <= IN_STEP)
        return value_of_visits(other, cell->before, cell->gap.count, gauge);
    const window_t *window = series_window(series, cell);
    const cell_t *end = other->cells + other->cell_count;
    double each = 0;
    for (const cell_t *at = first_cell_past(other, window->began, true);
         at < end && series_window(other, at)->began < window->ended; at++)
        each = fmax(each, model_value(at, gauge) / cell_visits(at, gauge));
    return each * cell_visits(cell, gauge);
}

/* A baseline with other counts may have been stopped sooner, or have had other loop bounds. */
double model_baseline_value(const series_t *other, const series_t *series, const cell_t *cell,
                            gauge_t gauge)
{
    double value = value_of_visits(other, cell->before, cell->gap.count, gauge);
    double scale = other->all.gap.count / series->all.gap.count;
    if (scale == 1 || !series->track->subject->finalized || !other->track->subject->finalized)
        return value;
    double count = ceil(cell->gap.count * scale);
    double scaled = value_of_visits(other, floor(cell->before * scale), count, gauge);
    return fmax(value, gauge == GAUGE_PEAK ? scaled : scaled * cell->gap.count / count);
}
