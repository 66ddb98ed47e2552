/* All ranks of a run, in a bounded number of classes: by the edges that they take, and by their
 * time between calls to within a factor of 2. */
#ifndef TOOL_REPORT_METHODS_MODEL_KINDS_H
#define TOOL_REPORT_METHODS_MODEL_KINDS_H

#include "tool/report/methods/model/specimen.h"

typedef struct kind {
    uint64_t role, tempo;
    ranks_t ranks;     /* a pile, until they are sorted */
    uint32_t delegate; /* the one with the highest lot, whose models are kept */
} kind_t;

/* All zero is empty. */
typedef struct kinds {
    map_t items;
    bool by_tempo_alone; /* there were too many */
} kinds_t;

void model_kinds_add(kinds_t *kinds, uint32_t rank, const scores_t *scores);
void model_kinds_merge(kinds_t *into, const kinds_t *from);
void model_kinds_sort(kinds_t *kinds);
void model_kinds_archive(archive_t *archive, kinds_t *kinds);
void model_kinds_free(kinds_t *kinds);

#endif
