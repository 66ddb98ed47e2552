/* Judges whether the process that wrote a snapshot still runs. */
#ifndef TOOL_REPORT_READER_LIVENESS_H
#define TOOL_REPORT_READER_LIVENESS_H

#include "record/mark.h"
#include "tool/report/reader/node_file.h"

enum {
    LIVENESS_FRESH_SECONDS = 15 * RECORD_SAVE_SECONDS
};

/* The signs of life that count. */
typedef enum liveness_signs {
    LIVENESS_ANY,   /* a process on this node, or a fresh snapshot from another */
    LIVENESS_LOCAL, /* only the former */
    LIVENESS_NONE,  /* the job is known to have ended */
} liveness_signs_t;

/* What is known when one node's file is read. */
typedef struct liveness {
    liveness_signs_t signs;
    bool patient; /* a file with a sign of life is to be read again later */
    uint64_t this_node;
    mark_t *mark; /* of the directory */
    time_t now;
    time_t modified;    /* the file, by the file server's clock */
    uint64_t latest_ns; /* its latest snapshot, by its node's clock; 0 until it is needed */
} liveness_t;

/* Whether the answer hangs on `latest_ns`, which costs a pass over the file's snapshots. */
bool liveness_needs_latest(const liveness_t *liveness, const record_process_t *process);

bool liveness_judge(const liveness_t *liveness, const record_process_t *process);

#endif
