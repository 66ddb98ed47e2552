/* How much the checking modules could check, so that "no finding" has a known worth. */
#ifndef TOOL_REPORT_ANALYSES_COVERAGE_H
#define TOOL_REPORT_ANALYSES_COVERAGE_H

#include "tool/report/analyses/gaps.h"
#include "tool/report/reader/process.h"

typedef struct covered {
    const char *what; /* a plural, such as "messages" */
    uint64_t checked, unchecked;
} covered_t;

/* All zero is empty. */
typedef struct coverage {
    map_t rows; /* of covered_t, in the order in which the module writes them */
} coverage_t;

void coverage_add(coverage_t *coverage, const process_t *process, gaps_t *gaps, pool_t *pool);
/* For the counts of other modules. `what` is the pool's. */
void coverage_add_row(coverage_t *coverage, const covered_t *row);

void coverage_merge(coverage_t *into, const coverage_t *from);
void coverage_archive(archive_t *archive, void *coverage);
void coverage_free(coverage_t *coverage);

#endif
