/* Evidence, joined into one anomaly for each fault. */
#ifndef TOOL_REPORT_METHODS_MODEL_ANOMALIES_H
#define TOOL_REPORT_METHODS_MODEL_ANOMALIES_H

#include "tool/report/methods/model/inquiry.h"
#include "tool/report/methods/model/phases.h"

typedef struct anomaly {
    const evidence_t *lead;
    const evidence_t *onset; /* the lead, or a large part that began sooner */
    ranks_t ranks;
    size_t edges;    /* of the lead's rank */
    double excess;   /* on all of them */
    double strength; /* likewise */
    bool has_more;   /* ranks than can be named */
} anomaly_t;

typedef struct anomalies {
    anomaly_t *items; /* the origin first */
    size_t count;
} anomalies_t;

/* They point into the inquiry's evidence, which this reorders. */
anomalies_t model_anomalies(inquiry_t *inquiry);
void model_anomalies_free(anomalies_t *anomalies);

/* wording.c */
void model_add_findings(const inquiry_t *inquiry, const anomalies_t *anomalies,
                        const division_t *division);

#endif
