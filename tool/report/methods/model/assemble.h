/* The steps between decoding a section and having a subject. */
#ifndef TOOL_REPORT_METHODS_MODEL_ASSEMBLE_H
#define TOOL_REPORT_METHODS_MODEL_ASSEMBLE_H

#include "tool/report/methods/model/subject.h"

typedef struct loose_cell {
    uint64_t edge; /* its number in the process */
    uint64_t key;
    const node_t *from, *to;
    cell_t cell;
} loose_cell_t;

/* Makes the track's series. It reorders the cells. */
void model_track_assemble(track_t *track, loose_cell_t *cells, size_t count);

/* Links and sums, once the tracks no longer move. */
void model_subject_assemble(subject_t *subject);

#endif
