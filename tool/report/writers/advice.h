/* What to do next about a finding. */
#ifndef TOOL_REPORT_WRITERS_ADVICE_H
#define TOOL_REPORT_WRITERS_ADVICE_H

#include "tool/report/writers/view.h"

enum {
    ADVICE_STEPS = 3
};

/* Its strings live as long as the run. */
typedef struct next_step {
    const char *text;    /* a clause, with no full stop */
    const char *command; /* quoted for a shell, or NULL */
} next_step_t;

/* At least one step, the most useful first. */
typedef struct advice {
    next_step_t steps[ADVICE_STEPS];
    size_t count;
} advice_t;

/* `finding` is one of the run's. */
advice_t advice_for(const view_t *view, const finding_t *finding);

#endif
