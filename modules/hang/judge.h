/* Decides from all nodes' pulses whether the job is hung, and tells the nodes. One process of a job
 * does this, while its own node stands still. No step opens more than JUDGE_HASTY_FILES files. */
#ifndef HANG_JUDGE_H
#define HANG_JUDGE_H

#include "record/pulse.h"

#pragma GCC visibility push(hidden)

enum {
    JUDGE_HASTY_FILES = 256,
    JUDGE_IDLE_FILES = 32, /* once several rounds have brought no news */
};

typedef struct judge_case {
    const char *directory;
    uint64_t job;
    uint64_t size;
    uint64_t now_ms;
    bool restart; /* drop all that has been seen, and any order that is under way */
} judge_case_t;

typedef enum verdict {
    VERDICT_NONE,
    VERDICT_HUNG,     /* no rank of the job moves */
    VERDICT_RECORDED, /* and all that can have saved their records */
} verdict_t;

typedef struct judgement {
    verdict_t verdict;
    bool moved;      /* since the last step */
    bool awaited;    /* some rank waits in a call */
    bool hasty;      /* the next step should follow soon */
    uint64_t unseen; /* ranks that have no pulse here, while all that have one stand still */
} judgement_t;

judgement_t judge_step(const judge_case_t *matter);

/* Begins to send an order, which later steps complete. Its value must last until then. */
void judge_order(const char *directory, pulse_order_t order);

#pragma GCC visibility pop

#endif
