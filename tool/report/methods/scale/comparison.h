/* One question while it is being answered, and the bounds that the baselines set for it. */
#ifndef TOOL_REPORT_METHODS_SCALE_COMPARISON_H
#define TOOL_REPORT_METHODS_SCALE_COMPARISON_H

#include "tool/report/methods/scale/compare.h"

typedef struct comparison {
    comparer_t *comparer;
    const question_t *question;
    const training_t *training;
    aspects_t runs[POINT_LIMIT], target;
    bool uniform;    /* all ranks have one value, in each baseline */
    bool even;       /* all but rank 0 have */
    bool scattered;  /* most have a value of their own, which the rank does not explain */
    bool everywhere; /* all baselines have it, but for one of a single rank */
    int slope;
    bool predicted;
    deviation_t *found; /* has ranks once there is one */
} comparison_t;

typedef struct bounds {
    double low, high, predicted;
} bounds_t;

forecast_t comparison_forecast(comparison_t *comparison, aspect_t aspect);

/* Within which a correct run lies. */
bounds_t comparison_bounds(const comparison_t *comparison, aspect_t aspect,
                           const forecast_t *forecast);

/* The one-sided bounds of the highest or the lowest value. More ranks have more extreme values, so
 * it may move by the width of their spread. With `firm`, ranks that have no value do not count. */
bounds_t comparison_widen(const comparison_t *comparison, aspect_t aspect, bounds_t bounds,
                          bool firm);

#endif
