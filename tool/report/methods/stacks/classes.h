/* Classes of ranks whose threads are in the same places. */
#ifndef TOOL_REPORT_METHODS_STACKS_CLASSES_H
#define TOOL_REPORT_METHODS_STACKS_CLASSES_H

#include "tool/report/archive/archive.h"
#include "tool/report/methods/stacks/samples.h"

/* One frame of a thread. A thread that computes is at another line each time, so only the function
 * of its last frame counts. */
typedef struct step {
    const place_t *place; /* or NULL */
    const char *function; /* NULL unless `place` is */
} step_t;

typedef struct rank_class {
    step_t *steps; /* of its distinct threads, each of which ends in a step with no place */
    size_t step_count;
    ranks_t ranks;
} rank_class_t;

/* These work on a map of rank_class_t. The first gives the class of a rank with this sample, which
 * the caller must add to it; or NULL if the sample shows no thread. */
rank_class_t *classes_get(map_t *classes, const sample_t *sample);
void classes_merge(map_t *into, const map_t *from);
void classes_archive(archive_t *archive, map_t *classes);
void classes_free(map_t *classes);

#endif
