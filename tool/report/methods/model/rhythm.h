/* Bursts of work in a thread's visits to one edge. `beyond` has, for each cell, by how much it
 * passed what is tolerated. */
#ifndef TOOL_REPORT_METHODS_MODEL_RHYTHM_H
#define TOOL_REPORT_METHODS_MODEL_RHYTHM_H

#include "tool/report/methods/model/visits.h"

/* The visits that are bursts, in order. */
typedef struct rhythm {
    double *visits;
    size_t count;
} rhythm_t;

/* The median of the cells that are far beyond, or 0. */
double model_common_beyond(const series_t *series, const double *beyond);

/* Whether the bursts come at even intervals all through the run. */
bool model_is_periodic(const series_t *series, const double *beyond);

/* The caller frees its `visits`. */
rhythm_t model_rhythm_of(const series_t *series, const double *beyond);

/* Whether most bursts of each are bursts of the other. */
bool model_keeps_step(const rhythm_t *rhythm, const series_t *series, const double *beyond);

#endif
