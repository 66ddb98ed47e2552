/* The state of the method `model`, and its parts of the reports. */
#ifndef TOOL_REPORT_METHODS_MODEL_MODEL_H
#define TOOL_REPORT_METHODS_MODEL_MODEL_H

#include "tool/report/methods/model/ranking.h"

typedef struct model_state {
    sample_t sample;

    /* Once it has concluded. */
    ranking_t ranking; /* without ranks if there are no models */
    size_t baselines;
    size_t anomalies;
    uint64_t faulty_edge; /* the key of the first anomaly's, or 0 */
    const char **notes;   /* what cannot be said, and why */
    size_t note_count;
} model_state_t;

extern const method_t method_model;

void model_write_text(const void *state, page_t *page);
void model_write_json(const void *state, json_t *document, size_t job);
void model_write_dot(const void *state, dot_t *dot);

#endif
