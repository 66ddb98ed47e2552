/* Keeps the jobs of one directory apart. */
#ifndef TOOL_REPORT_RUN_JOBS_H
#define TOOL_REPORT_RUN_JOBS_H

#include "tool/report/analyses/summary.h"

/* One MPI_COMM_WORLD, or the part of it that one node holds. */
typedef struct job {
    uint64_t id;
    uint64_t launcher; /* of a part */
    summary_t summary;
    outcome_t outcome; /* these two are set when all nodes have been read */
    ranks_t missing;
} job_t;

typedef struct jobs {
    job_t **items;
    size_t count;
} jobs_t;

/* The part that a process of the node belongs to, which is added if need be. Processes must come in
 * the order in which they started. `process` is NULL for one that left no snapshot. */
job_t *jobs_part_for(jobs_t *parts, uint64_t id, const process_t *process);

/* Merges one node's parts into the jobs of the nodes before it, and frees them. */
void jobs_absorb(jobs_t *jobs, jobs_t *parts);

/* In order of launch, except that a launched job comes first. */
void jobs_sort(jobs_t *jobs);

/* The index of the latest that was not spawned, once they are sorted. There must be a job. */
size_t jobs_latest_launched(const jobs_t *jobs);

void jobs_free(jobs_t *jobs);

#endif
