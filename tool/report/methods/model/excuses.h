/* Long visits that healthy programs have: warm-up, set-up, output and checkpoints. */
#ifndef TOOL_REPORT_METHODS_MODEL_EXCUSES_H
#define TOOL_REPORT_METHODS_MODEL_EXCUSES_H

#include "tool/report/methods/model/expectation.h"
#include "tool/report/methods/model/rhythm.h"

/* Lowers `beyond` by what is excused. Periodic work is, if `routine` has any bursts. */
void model_excuse(const forecast_t *forecast, gauge_t gauge, double *beyond,
                  const rhythm_t *routine, double floor);

#endif
