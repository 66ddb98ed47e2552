/* The kept ranks of one run, indexed by rank and by edge. */
#ifndef TOOL_REPORT_METHODS_MODEL_COHORT_H
#define TOOL_REPORT_METHODS_MODEL_COHORT_H

#include "tool/report/methods/model/sample.h"

/* All threads that took one edge, in the order of their ranks. */
typedef struct group {
    uint64_t key;
    const series_t **members;
    size_t count;
} group_t;

typedef struct cohort {
    const sample_t *sample;
    const subject_t **subjects; /* in the order of their ranks */
    size_t count;
    map_t groups; /* by the edge's key */
    double began, ended;
} cohort_t;

/* The sample must have been opened, and outlive the cohort. */
cohort_t model_cohort_make(const sample_t *sample);
void model_cohort_free(cohort_t *cohort);

/* Whether some of the run's ranks are not in it. */
static inline bool model_is_sampled(const cohort_t *cohort)
{
    return cohort->count < cohort->sample->standings.ranks;
}

/* Each gives NULL if there is none. */
const subject_t *model_cohort_rank(const cohort_t *cohort, uint32_t rank);
const group_t *model_cohort_group(const cohort_t *cohort, uint64_t key);
const series_t *model_cohort_series(const cohort_t *cohort, uint32_t rank, uint64_t key);

/* The group, with a stand-in for each rank that lacks the edge: a rank at a boundary leaves out
 * some calls, and does the same work on an edge with one end in common. The caller frees `members`.
 */
group_t model_cohort_widen(const cohort_t *cohort, const group_t *group);

/* Whether most of the rank's calls are at places where no other rank makes any, as a master's. */
bool model_cohort_has_own_role(const cohort_t *cohort, const subject_t *subject);

#endif
