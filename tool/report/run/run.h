/* A run directory, read and analysed: all that the writers need. */
#ifndef TOOL_REPORT_RUN_RUN_H
#define TOOL_REPORT_RUN_RUN_H

#include "tool/report/methods/method.h"
#include "tool/report/reader/liveness.h"
#include "tool/report/run/inventory.h"
#include "tool/report/run/jobs.h"

typedef struct run_request {
    const char *directory;
    liveness_signs_t signs;
    const char *const *symbol_folders;
    size_t symbol_folder_count;
    bool without_symbols; /* opens no binary, and leaves every place unknown */
    bool with_maps;       /* gathers what only the HTML report shows */
    bool quiet;           /* shows no progress */
    const char *const *baselines;
    size_t baseline_count;
    const char *const *settings; /* NAME=VALUE */
    size_t setting_count;
} run_request_t;

typedef struct damaged_file {
    const char *name;
    damage_t damage;
    bool strayed;      /* it holds records of another run */
    bool barren;       /* nothing was taken from it */
    ranks_t unended;   /* whose last record in it is no final one */
    uint64_t checksum; /* of the whole file, to tell when it has been mended */
} damaged_file_t;

void damaged_files_free(damaged_file_t *files, size_t count);

enum {
    RUN_BATCH_LEVELS = 3
};

typedef struct run {
    pool_t *pool;
    symbols_t *symbols; /* or NULL */
    study_t study;
    struct run *baselines; /* all that were named; they share the pool and the symbols */
    size_t baseline_count;
    const char *path;      /* as the request has it */
    const char *directory; /* the same, fit to show */
    int error;             /* of listing it */
    mark_t mark;
    inventory_t files;          /* that have been taken in */
    size_t file_count;          /* once it is concluded; a summary that is of no use counts too */
    damaged_file_t bad_summary; /* with no name, unless the directory has one */
    const char *summary_note;
    damaged_file_t *damaged;
    size_t damaged_count;

    jobs_t batches[RUN_BATCH_LEVELS]; /* of nodes that are not in `jobs` until run_flush */
    size_t batched;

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
const char *run_describe_file(const run_t *run, const damaged_file_t *file);

/* Whether some process that has been read was still running. */
bool run_is_live(const run_t *run);

/* Keeps in the directory what its addresses were found to be, for a day when the program has been
 * rebuilt. The second takes in those whose binaries can no longer tell. */
void run_save_lines(const run_t *run);
void run_recall_lines(run_t *run);

/* The steps of run_read, which a merge takes in its own way. */
run_t run_begin(const run_request_t *request);

/* Takes in the directory's summary, unless it has no file beyond those `here` and is out of date;
 * with `needed_only`, unless it has no such file. */
void run_add_summary(run_t *run, const inventory_t *here, bool needed_only);

/* Takes in a node's file of the directory, unless it is in already. False if it was left for
 * later, which only a patient `liveness` does. */
bool run_add_file(run_t *run, const node_entry_t *entry, liveness_t liveness);
bool run_add_node(run_t *run, const char *path, const char *name, liveness_t liveness);

/* Must follow the last of those. */
void run_flush(run_t *run);

/* Makes whole jobs of the nodes' parts. Nothing can be added after it. run_conclude calls it. */
void run_settle(run_t *run);
void run_conclude(run_t *run);

#endif
