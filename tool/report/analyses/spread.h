/* The sum and the extremes of one figure over ranks. */
#ifndef TOOL_REPORT_ANALYSES_SPREAD_H
#define TOOL_REPORT_ANALYSES_SPREAD_H

#include <stdint.h>

/* All zero is empty. Of ranks that tie, the lowest is named. */
typedef struct spread {
    uint64_t samples;
    uint64_t sum;
    uint64_t min;
    uint64_t max;
    uint32_t min_rank;
    uint32_t max_rank;
} spread_t;

void spread_add(spread_t *spread, uint64_t value, uint32_t rank);
void spread_merge(spread_t *into, const spread_t *from);
double spread_mean(const spread_t *spread);

struct archive;
void spread_archive(struct archive *archive, spread_t *spread);

/* Stops at the largest number instead of wrapping round. */
uint64_t spread_sum(uint64_t a, uint64_t b);

#endif
