/* A run directory, read and analysed: all that the writers need. */
#ifndef TOOL_REPORT_RUN_RUN_H
#define TOOL_REPORT_RUN_RUN_H

#include "tool/report/methods/method.h"
#include "tool/report/reader/liveness.h"
#include "tool/report/run/jobs.h"

typedef struct run_request {
    const char *directory;
    liveness_signs_t signs;
    const char *const *symbol_folders;
    size_t symbol_folder_count;
    bool without_symbols; /* opens no binary, and leaves every place unknown */
    const char *const *baselines;
    size_t baseline_count;
    const char *const *settings; /* NAME=VALUE */
    size_t setting_count;
} run_request_t;

typedef struct damaged_file {
    const char *name;
    damage_t damage;
} damaged_file_t;

typedef struct run {
    pool_t *pool;
    symbols_t *symbols; /* or NULL */
    study_t study;
    struct run *baselines; /* all that were named; they share the pool and the symbols */
    size_t baseline_count;
    const char *directory;
    int error; /* of listing it */
    size_t file_count;
    damaged_file_t *damaged;
    size_t damaged_count;

    jobs_t jobs;       /* with none, there is nothing to report */
    outcome_t outcome; /* the worst of all jobs */
    findings_t findings;
    const char **notes; /* on missing symbols */
    size_t note_count;
} run_t;

run_t run_read(const run_request_t *request);
void run_free(run_t *run);

/* What is wrong with the damaged files, for a sentence. */
const char *run_describe_damage(const run_t *run);

/* The steps of run_read. The first takes in one node's file; the second concludes. */
void run_add_node(run_t *run, const char *path, const char *name, liveness_t liveness);
void run_conclude(run_t *run);

#endif
