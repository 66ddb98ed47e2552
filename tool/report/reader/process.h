/* The latest snapshot of one process. */
#ifndef TOOL_REPORT_READER_PROCESS_H
#define TOOL_REPORT_READER_PROCESS_H

#include "tool/report/base/ranks.h"
#include "tool/report/reader/payload.h"

/* One entry of the chain section. */
typedef struct chain_entry {
    const char *name;
    const char *stack;
} chain_entry_t;

/* Its strings are the pool's. */
typedef struct process {
    record_process_t record;
    uint32_t rank; /* or RANK_UNKNOWN */
    bool alive;    /* for the caller to set */
    bool truncated;
    chain_entry_t *chain;
    size_t chain_length;
    payload_t payload;
} process_t;

/* False, with nothing to close, if the frame makes no sense as a snapshot. */
bool process_open(process_t *process, const frame_t *frame, symbols_t *symbols, pool_t *pool);
void process_close(process_t *process);

/* Turns a recorded "rank plus one" into a rank. */
uint32_t process_rank_of(uint64_t recorded);

#endif
