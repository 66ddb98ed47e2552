/* The values that one quantity has on the ranks of a run, as classes of ranks. */
#ifndef TOOL_REPORT_METHODS_SCALE_LEVELS_H
#define TOOL_REPORT_METHODS_SCALE_LEVELS_H

#include "tool/report/archive/archive.h"

enum {
    LEVEL_LIMIT = 128
};

#define LEVEL_CEILING (UINT64_C(1) << 62) /* no value is greater */

typedef struct level {
    uint64_t low, high; /* equal unless the run has more than LEVEL_LIMIT values */
    ranks_t ranks;
} level_t;

/* Ascending. All zero is empty. What it holds does not depend on the order of adding. */
typedef struct levels {
    level_t *items;
    uint32_t count;
    uint32_t coarseness; /* values that agree in their first 64 - coarseness digits are one level */
} levels_t;

void levels_add(levels_t *levels, uint64_t value, uint32_t rank);
void levels_merge(levels_t *into, const levels_t *from);
void levels_archive(archive_t *archive, levels_t *levels);
void levels_free(levels_t *levels);

static inline double level_value(const level_t *level)
{
    return (double)level->low + (double)(level->high - level->low) / 2;
}

/* `absent` if the rank has no value. */
double levels_at(const levels_t *levels, uint32_t rank, double absent);

/* The ranks that have a value. The caller frees them. */
ranks_t levels_ranks(const levels_t *levels);

#endif
