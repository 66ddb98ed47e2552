/* Questions about the visits of a series. */
#ifndef TOOL_REPORT_METHODS_MODEL_VISITS_H
#define TOOL_REPORT_METHODS_MODEL_VISITS_H

#include "tool/report/methods/model/subject.h"

typedef enum gauge {
    GAUGE_OWN,     /* between the calls, on the core or asleep */
    GAUGE_PEAK,    /* the same, of a cell's longest visit */
    GAUGE_SLEPT,   /* between the calls */
    GAUGE_BLOCKED, /* asleep in the second call */
    GAUGE_WALL,    /* all the time between the calls */
} gauge_t;

double model_value(const cell_t *cell, gauge_t gauge);

/* How many visits that value is of. */
static inline double cell_visits(const cell_t *cell, gauge_t gauge)
{
    return gauge == GAUGE_PEAK ? 1 : cell->gap.count;
}

double model_deviation(const timing_t *timing);

/* The visits but the longest. */
timing_t model_without_longest(const timing_t *timing);

/* The value for one visit that this share of all visits stay below, going by their cells. */
double model_level(const series_t *series, gauge_t gauge, double share);

/* What one visit takes when all is well; 0 if there has been no other to tell. */
double model_usual(const series_t *series, gauge_t gauge);

/* The most that `other` can have taken for the visits that correspond to those of the cell. Visits
 * correspond by their numbers, or for a peer that made more or fewer of them by their time. */
double model_peer_value(const series_t *other, const series_t *series, const cell_t *cell,
                        gauge_t gauge);
double model_baseline_value(const series_t *other, const series_t *series, const cell_t *cell,
                            gauge_t gauge);

/* Sorts the values, and gives the one that is this share of the way up; 0 if there are none. */
double model_quantile(double *values, size_t count, double share);

#endif
