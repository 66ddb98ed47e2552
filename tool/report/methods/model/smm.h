/* The semi-Markov model of one rank in one phase, and how two of them differ. */
#ifndef TOOL_REPORT_METHODS_MODEL_SMM_H
#define TOOL_REPORT_METHODS_MODEL_SMM_H

#include "tool/report/methods/model/phases.h"

typedef struct transition {
    const series_t *series; /* one that has its key and its nodes */
    cell_t cell;
    double probability; /* that the first state is left this way */
    double state_share; /* of all visits, those that leave that state */
} transition_t;

typedef struct smm {
    transition_t *transitions; /* in the order of their keys */
    size_t count;
    double own, waited; /* all its time between calls, and in them */
} smm_t;

typedef struct metric {
    bool histograms;
    double waiting; /* the weight of the time in calls, beside the time between them */
    double least;   /* models with less time than this weigh as if the rest of it were alike */
} metric_t;

#define ALL_PARTS SIZE_MAX

/* One model for each part of the division. All but `only` stay empty, unless that is ALL_PARTS. */
smm_t *model_smms(const division_t *division, const cohort_t *cohort, const subject_t *subject,
                  size_t only);
void model_smms_free(smm_t *models, size_t count);

/* Gets what one edge adds to the square of a distance. One of the two may be NULL. */
typedef void (*smm_visitor_t)(const transition_t *ours, const transition_t *theirs, double square,
                              void *context);

/* The L2 norm of the difference in probabilities, plus that of the difference in the densities of
 * times. `visitor` may be NULL. */
double model_dissimilarity(const smm_t *ours, const smm_t *theirs, const metric_t *metric,
                           smm_visitor_t visitor, void *context);

#endif
