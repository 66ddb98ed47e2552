/* Prints the report of `metrics-counter` or `metrics-timing`. One file of each includes it. */
#ifndef MODULES_METRICS_REPORT_H
#define MODULES_METRICS_REPORT_H

#include "modules/in_turn.h"
#include "modules/metrics.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    METRICS_LIMIT = 4096 /* far more functions than any MPI has */
};

typedef struct metrics_row {
    uint64_t function;
    uint64_t amount;
} metrics_row_t;

typedef struct metrics_format {
    const char *title;
    void (*print)(uint64_t amount, const char *name);
} metrics_format_t;

/* Static, so that no rank can fail to take part for want of memory. */
static struct {
    metrics_format_t format;
    metrics_row_t rows[METRICS_LIMIT];
    uint64_t sums[METRICS_LIMIT];
} metrics;

static int metrics_compare(const void *a, const void *b)
{
    return strcmp(function_names[((const metrics_row_t *)a)->function],
                  function_names[((const metrics_row_t *)b)->function]);
}

/* Lists the functions that were used, by name. Returns the rows' size in bytes. */
static int metrics_list(uint64_t (*amount_of)(size_t function))
{
    size_t count = 0;
    for (size_t i = 0; i < METRICS_LIMIT && function_names[i] != NULL; i++)
        if (amount_of(i) > 0)
            metrics.rows[count++] = (metrics_row_t){i, amount_of(i)};
    qsort(metrics.rows, count, sizeof(metrics_row_t), metrics_compare);
    return (int)(count * sizeof(metrics_row_t));
}

static uint64_t metrics_own(size_t function)
{
    return function_totals[function];
}

static uint64_t metrics_sum(size_t function)
{
    return metrics.sums[function];
}

static void metrics_show(int rank, const void *block, int size)
{
    const metrics_row_t *rows = block;
    if (rank == 0)
        printf("\n\n################################\n\n%s\n", metrics.format.title);
    if (rank >= 0)
        printf("\n Rank %d:\n", rank);
    else
        printf("\n Total:\n");
    for (size_t i = 0; i < (size_t)size / sizeof(*rows); i++) {
        metrics.format.print(rows[i].amount, function_names[rows[i].function]);
        metrics.sums[rows[i].function] += rows[i].amount;
    }
}

/* Collective. A second MPI_Finalize, or one with no MPI_Init, prints nothing. */
static void metrics_report(const strata_instance_t *self, metrics_format_t format)
{
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    int initialized = 0, finalized = 0;
    QUIET(self, Initialized)(&initialized);
    QUIET(self, Finalized)(&finalized);
    if (!initialized || finalized || atomic_flag_test_and_set(&reported))
        return;
    metrics.format = format;
    int size = metrics_list(metrics_own);
    if (in_turn(self, metrics.rows, size, sizeof(metrics.rows), metrics_show) != 0)
        return;
    metrics_show(-1, metrics.rows, metrics_list(metrics_sum));
    fflush(stdout);
}

#endif
