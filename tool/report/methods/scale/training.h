/* The baselines from which a run's behaviour can be predicted. */
#ifndef TOOL_REPORT_METHODS_SCALE_TRAINING_H
#define TOOL_REPORT_METHODS_SCALE_TRAINING_H

#include "tool/report/methods/method.h"
#include "tool/report/methods/scale/census.h"
#include "tool/report/methods/scale/regression.h"

/* Runs with equal controls are one point. */
typedef struct training {
    const census_t *runs[POINT_LIMIT]; /* in the order of their controls */
    size_t point_of[POINT_LIMIT];
    size_t run_count;
    controls_t controls[POINT_LIMIT + 1]; /* of each point, and then of the target */
    size_t points;
    const census_t *target;
} training_t;

/* False if there is nothing to predict from. Whatever the user should change becomes a finding. */
bool training_choose(training_t *training, const census_t *target, conclusion_t *conclusion);

static inline const census_t *training_largest(const training_t *training)
{
    return training->runs[training->run_count - 1];
}

/* "2, 4, 8 and 16 ranks" */
const char *training_phrase(const training_t *training, pool_t *pool);

#endif
