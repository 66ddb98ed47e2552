/* Keeps the jobs of one directory apart. */
#ifndef TOOL_REPORT_RUN_JOBS_H
#define TOOL_REPORT_RUN_JOBS_H

#include "tool/report/analyses/summary.h"
#include "tool/report/archive/archive.h"

/* Parts with one key are of one job. Each node works out its keys alone, so parts can be merged in
 * any order and grouping. A job may have several keys until it is settled. */
typedef struct job_key {
    uint64_t id;
    uint64_t run; /* 0 if unknown */
    uint64_t size;
    uint64_t launch,
        launches;    /* its place among those with this ID on the node, and their number */
    uint64_t period; /* of its start */
} job_key_t;

/* One MPI_COMM_WORLD, or the part of it that some nodes hold. */
typedef struct job {
    job_key_t key;
    uint64_t launcher;   /* of one node's part */
    uint64_t started_ns; /* by the file server's clock, if that is known */
    bool at_home;        /* some file lay in a directory that is marked with its run */
    const char **files;
    size_t file_count;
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

/* Merges one node's parts into the jobs, and frees them. `file` is the pool's, and `home` is the
 * run with which its directory is marked. */
void jobs_absorb(jobs_t *jobs, jobs_t *parts, const char *file, uint64_t home);

/* The same for what any number of nodes have absorbed. */
void jobs_merge(jobs_t *into, jobs_t *from);

void jobs_archive(archive_t *archive, jobs_t *jobs);

/* Once all nodes are in: joins the parts whose keys differ, and moves the jobs of other runs to
 * `strays`. The rest are in order of launch, except that a launched job comes first. */
void jobs_settle(jobs_t *jobs, jobs_t *strays);

/* The index of the latest that was not spawned, once they are settled. There must be a job. */
size_t jobs_latest_launched(const jobs_t *jobs);

void jobs_free(jobs_t *jobs);

/* For jobs_settle: whether the two may be one world, and making them so. `*part` becomes NULL. */
bool job_can_join(const job_t *job, const job_t *part);
void job_join(job_t *job, job_t **part);

#endif
