/* The state of the method `stacks`, and its part of each report. */
#ifndef TOOL_REPORT_METHODS_STACKS_STATE_H
#define TOOL_REPORT_METHODS_STACKS_STATE_H

#include "tool/report/methods/method.h"
#include "tool/report/methods/stacks/classes.h"

/* One distinct stack. */
typedef struct call_stack {
    const place_t **frames; /* outermost first */
    size_t count;
    bool failed;  /* its threads ended their processes */
    bool waiting; /* in the OpenMP runtime */
    ranks_t ranks;
    uint64_t threads; /* in time, each sample counts */
} call_stack_t;

typedef struct stacks_state {
    map_t space;   /* of call_stack_t, from each process's latest sample */
    map_t time;    /* the same, from all samples */
    map_t classes; /* of rank_class_t */
    bool hidden;   /* the job has finished */
} stacks_state_t;

/* The caller frees these arrays. Failures come first, and then what the fewest ranks share. */
const call_stack_t **stacks_sorted(const map_t *stacks);
const rank_class_t **stacks_classes(const stacks_state_t *state);

void stacks_text(const void *state, page_t *page);
void stacks_json(const void *state, json_t *document, size_t job);
void stacks_dot(const void *state, dot_t *dot);

/* "refine at src/solver.c:41" */
const char *stacks_label(const page_t *page, const place_t *place);

#endif
