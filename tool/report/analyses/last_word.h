/* What a dying process saved, and which of two died first if their nodes' clocks may differ. */
#ifndef TOOL_REPORT_ANALYSES_LAST_WORD_H
#define TOOL_REPORT_ANALYSES_LAST_WORD_H

#include "tool/report/archive/archive.h"
#include "tool/report/reader/process.h"

typedef struct last_word {
    bool known;
    uint32_t rank;
    record_process_t record;
    uint64_t ready_ns; /* its node's wall clock as MPI_Init ended there; 0 if it has not */
    bool after_signal; /* a process of its node had been told to end */
    const place_t *place;
    /* By the failing thread's stack, if there is one: the application's innermost frame, and the
     * function outside the application that it had called. */
    const place_t *where;
    const char *callee;
    bool in_mpi;
} last_word_t;

/* Each keeps the earlier of the two in `kept`. The first goes by their wall clocks. The second goes
 * by the time since MPI_Init, which ends at about one moment on all nodes. */
void last_word_keep_by_clock(last_word_t *kept, const last_word_t *other);
void last_word_keep_by_age(last_word_t *kept, const last_word_t *other);

/* By whichever of those can be trusted for this pair. It is no order of three or more. */
bool last_word_precedes(const last_word_t *first, const last_word_t *second);

void last_word_archive(archive_t *archive, last_word_t *word);

#endif
