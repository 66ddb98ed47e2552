/* What a run was given, as opposed to what it did: ranks, sizes, and the shape of its grid. */
#ifndef TOOL_REPORT_METHODS_SCALE_CONTROLS_H
#define TOOL_REPORT_METHODS_SCALE_CONTROLS_H

#include "tool/report/base/pool.h"

enum {
    SIZE_LIMIT = 4,
    AXIS_LIMIT = 4,
};

typedef struct grid {
    uint32_t axes; /* 0 if there is none */
    uint32_t extents[AXIS_LIMIT];
} grid_t;

typedef struct controls {
    uint32_t ranks;
    uint32_t size_count;
    uint64_t sizes[SIZE_LIMIT];
    grid_t grid; /* as the program told MPI */
} controls_t;

/* By ranks, and then by sizes. */
int controls_compare(const controls_t *a, const controls_t *b);

/* "16 ranks", "16 ranks and size 1000" */
const char *controls_phrase(const controls_t *controls, pool_t *pool);

/* The most even grid of so many ranks, with the longest axis first. */
grid_t grid_balanced(uint32_t ranks, uint32_t axes);

uint64_t common_divisor(uint64_t a, uint64_t b);

/* The greatest power of two that is not above `ranks`, which is at least 1. */
static inline uint32_t power_below(uint32_t ranks)
{
    return 1U << (31 - __builtin_clz(ranks));
}

#endif
