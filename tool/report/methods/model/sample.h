/* All that is kept of a run's models: the scores that lead, the kinds of ranks, and the sections of
 * a bounded number of ranks. Those are all of a small job; of a large one they are some that are
 * drawn by lot, those that lead, and one of each kind. */
#ifndef TOOL_REPORT_METHODS_MODEL_SAMPLE_H
#define TOOL_REPORT_METHODS_MODEL_SAMPLE_H

#include "tool/report/methods/model/kinds.h"
#include "tool/report/methods/model/standings.h"
#include "tool/report/methods/model/subject.h"

/* All zero is empty. */
typedef struct sample {
    standings_t standings;
    kinds_t kinds;
    specimen_t **specimens;
    size_t count;
    map_t charts; /* of the processes that were added, by their digests */

    /* Once it is open. */
    subject_t **subjects; /* in the order of their ranks */
    size_t subject_count;
    double clocks_apart; /* the most that a node's moments were moved */
} sample_t;

void model_sample_add(sample_t *sample, const process_t *process, gaps_t *gaps, pool_t *pool);
void model_sample_merge(sample_t *into, const sample_t *from);
void model_sample_archive(archive_t *archive, sample_t *sample);

/* Decodes the ranks that are kept, which are the same in whatever order they came. */
void model_sample_open(sample_t *sample);
void model_sample_free(sample_t *sample);

/* clocks.c. Puts all moments on the first subject's clock, and returns the greatest correction. */
double model_align_clocks(subject_t *const *subjects, size_t count);

#endif
