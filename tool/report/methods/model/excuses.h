/* Long visits that healthy programs have: warm-up, set-up, output and checkpoints. */
#ifndef TOOL_REPORT_METHODS_MODEL_EXCUSES_H
#define TOOL_REPORT_METHODS_MODEL_EXCUSES_H

#include "tool/report/methods/model/expectation.h"

/* Whether the visits with a `beyond` above 0, of which there is one for each cell, come at even
 * intervals all through the run. */
bool model_is_periodic(const series_t *series, const double *beyond);

/* Lowers `beyond` by what is excused. `routine` says that periodic work is. */
void model_excuse(const forecast_t *forecast, gauge_t gauge, double *beyond, bool routine,
                  double floor);

#endif
