/* What each thread should have taken for each of its cells of one edge: its own usual time, plus
 * whatever its peers added in the same visits; or the baseline's time, if that is more. */
#ifndef TOOL_REPORT_METHODS_MODEL_EXPECTATION_H
#define TOOL_REPORT_METHODS_MODEL_EXPECTATION_H

#include "tool/report/methods/model/cohort.h"
#include "tool/report/methods/model/visits.h"

typedef struct forecast {
    const series_t *series;
    double usual;  /* for one visit */
    double *cells; /* one for each */
    size_t peers;  /* threads of other ranks with this edge */
    bool guided;   /* a baseline has the edge */
} forecast_t;

typedef struct expectation {
    gauge_t gauge;
    forecast_t *forecasts; /* one for each member of the group */
    size_t count;
    double scatter; /* how far one visit of an ordinary member is from its forecast */
} expectation_t;

expectation_t model_expect(const group_t *group, gauge_t gauge, const cohort_t *guides,
                           size_t guide_count);
void model_expectation_free(expectation_t *expectation);

#endif
