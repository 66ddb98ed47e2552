/* The phases that all ranks of a job have in common: those of MPI_Pcontrol, else the rounds of the
 * main loop, else slices of time. Each thread's windows are put into them. */
#ifndef TOOL_REPORT_METHODS_MODEL_PHASES_H
#define TOOL_REPORT_METHODS_MODEL_PHASES_H

#include "tool/report/methods/model/cohort.h"

typedef struct division {
    cut_t by;
    node_t head;                         /* of the loop */
    double stride;                       /* phases, rounds or nanoseconds in each part */
    size_t count;                        /* of parts, at least 1 */
    uint64_t fewest_phases, most_phases; /* that MPI_Pcontrol began on a rank */
} division_t;

division_t model_divide(const cohort_t *run);

/* For each window of a thread of this cohort, its part. The caller frees the array. */
size_t *model_parts(const division_t *division, const cohort_t *cohort, const track_t *track);

/* The round of the loop in which the window begins, from 1; 0 before the loop. */
double model_round(const division_t *division, const track_t *track, size_t window);

/* "pcontrol", "loop" or "time". */
const char *model_division_name(const division_t *division);

/* "phase 3", "rounds 16-31" or "1.2-1.4 s". */
const char *model_part_name(const division_t *division, size_t part, pool_t *pool);

#endif
