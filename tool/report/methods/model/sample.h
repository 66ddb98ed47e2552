/* The ranks whose models are kept: all of a small job, and of a large one a fixed sample and those
 * that stand out. Of every rank there is a sketch. */
#ifndef TOOL_REPORT_METHODS_MODEL_SAMPLE_H
#define TOOL_REPORT_METHODS_MODEL_SAMPLE_H

#include "tool/report/methods/model/subject.h"

/* Why a rank is kept. Each reason keeps those that have the most of it. */
typedef enum reason {
    REASON_CHANCE,
    REASON_SURPRISE,
    REASON_OWN_TIME,
    REASON_SLEEP,
    REASON_LOST_TIME,
    REASON_THREADS,
    REASON_STUCK,
    REASONS,
} reason_t;

enum {
    SKETCH_SIZE = 16
};

/* A random projection of the shares that each edge has of a rank's visits and of its time. */
typedef struct sketch {
    uint32_t rank;
    int8_t sides[SKETCH_SIZE];
} sketch_t;

typedef struct kept {
    subject_t *subject;
    double claims[REASONS];
} kept_t;

/* All zero is empty. */
typedef struct sample {
    kept_t *kept;
    size_t count;
    sketch_t *sketches;
    size_t sketch_count;
} sample_t;

/* Takes over the subject. */
void model_sample_add(sample_t *sample, subject_t *subject);
void model_sample_merge(sample_t *into, const sample_t *from);
void model_sample_archive(archive_t *archive, sample_t *sample);

/* Leaves the same ranks in whatever order they came, and sorts them. */
void model_sample_settle(sample_t *sample);
void model_sample_free(sample_t *sample);

sketch_t model_sketch(const subject_t *subject);
int model_sketch_distance(const sketch_t *a, const sketch_t *b);

#endif
