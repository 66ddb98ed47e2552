/* The blocks that the baselines ran, by address: what a deviating block can be held against. */
#ifndef TOOL_REPORT_METHODS_SCALE_VICINITY_H
#define TOOL_REPORT_METHODS_SCALE_VICINITY_H

#include "tool/report/methods/scale/scale.h"

typedef struct vicinity {
    const census_t *target;
    map_t blocks;
    const struct known_block **sorted;
    pool_t *pool;
} vicinity_t;

vicinity_t vicinity_make(const outlook_t *outlook, pool_t *pool);
void vicinity_free(vicinity_t *vicinity);

/* Whether another block of its line runs far more often. A compiler makes such blocks for the
 * rounds that are left over from an unrolled or vectorised loop, and they come and go with its
 * length. */
bool vicinity_overshadows(const vicinity_t *vicinity, const deviation_t *block);

/* Whether the condition of a block that appeared or vanished has turned for good: it runs, or was
 * to run, just as often as a block of its function that keeps to its curve. */
bool vicinity_has_turned(const vicinity_t *vicinity, const deviation_t *block);

#endif
