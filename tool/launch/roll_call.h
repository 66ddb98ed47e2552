/* Has a live job's watchdogs sample their stacks, for `strata stacks`. */
#ifndef TOOL_LAUNCH_ROLL_CALL_H
#define TOOL_LAUNCH_ROLL_CALL_H

#include "tool/report/base/ranks.h"

typedef struct roll_call {
    uint64_t answered;
    ranks_t awaited; /* in vain */
} roll_call_t;

/* Returns when all have saved their samples, or the rest will not. */
roll_call_t roll_call(const char *directory);

#endif
