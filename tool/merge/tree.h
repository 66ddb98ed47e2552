/* The reduction. A process's parent is its rank without the lowest bit that is set, so each holds a
 * run of ranks, and a digest passes through at most log2(P) others. */
#ifndef TOOL_MERGE_TREE_H
#define TOOL_MERGE_TREE_H

#include "tool/merge/crew.h"
#include "tool/report/run/run.h"

typedef struct tree_options {
    bool progress; /* is to be shown */
    bool ended;    /* the job is known to have */
} tree_options_t;

/* Reads this process's files into the run, adds those of its children, and sends all to its parent.
 * Returns the number of steps on the longest way here, or -1 if a child's digest made no sense. */
int tree_reduce(const crew_t *crew, run_t *run, const inventory_t *files, tree_options_t options);

#endif
