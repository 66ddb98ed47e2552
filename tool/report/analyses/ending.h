/* How a job ended, and which rank failed first. */
#ifndef TOOL_REPORT_ANALYSES_ENDING_H
#define TOOL_REPORT_ANALYSES_ENDING_H

#include "tool/report/analyses/finding.h"
#include "tool/report/analyses/last_word.h"
#include "tool/report/archive/archive.h"

/* From the best to the worst. */
typedef enum outcome {
    OUTCOME_FINISHED,
    OUTCOME_RUNNING,
    OUTCOME_KILLED,
    OUTCOME_HUNG,
    OUTCOME_CRASHED,
} outcome_t;

/* What became of one process. */
typedef enum fate {
    FATE_FINALIZED,
    FATE_RUNNING,
    FATE_EXITED,     /* without MPI_Finalize */
    FATE_FAILED,     /* by a fault, MPI_Abort or a fatal error of MPI's */
    FATE_TERMINATED, /* from outside, with time to save */
    FATE_VANISHED,   /* from outside, without */
    FATE_COUNT,
} fate_t;

typedef struct ending {
    struct {
        uint64_t processes;
        ranks_t ranks;
    } fates[FATE_COUNT];
    uint64_t starting; /* processes that had not left MPI_Init */
    ranks_t outlived;  /* seen to die first; once it is settled, only those that vanished */
    uint64_t ready_ns; /* while one node's processes are being added */

    /* The earliest of each class: by the wall clocks, until it is settled. */
    last_word_t failure;
    last_word_t bad_exit;    /* with a status other than 0, before MPI_Finalize */
    last_word_t termination; /* by a signal */
    last_word_t youngest_failure, youngest_exit; /* the earliest by the time since MPI_Init */
} ending_t;

fate_t ending_fate(const process_t *process);

/* All processes that are added to one ending are of one node. */
void ending_add(ending_t *ending, const process_t *process);
void ending_merge(ending_t *into, const ending_t *from);
void ending_archive(archive_t *archive, void *ending);
void ending_settle(ending_t *ending);
outcome_t ending_conclude(const ending_t *ending, findings_t *findings, pool_t *pool);
void ending_free(ending_t *ending);

/* The ranks that left no final record, if they were seen to die first or most others were
 * terminated; else NULL. Their death is the likely cause. */
const ranks_t *ending_suspects(const ending_t *ending);

const char *outcome_name(outcome_t outcome);
const char *fate_name(fate_t fate);

/* "SIGSEGV" */
const char *ending_signal_name(int number, pool_t *pool);

#endif
