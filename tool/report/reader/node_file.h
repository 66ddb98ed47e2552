/* One node's file, sorted by the process that wrote each frame. */
#ifndef TOOL_REPORT_READER_NODE_FILE_H
#define TOOL_REPORT_READER_NODE_FILE_H

#include "tool/report/reader/commons.h"

#include <time.h>

enum {
    TRAIL_SNAPSHOTS = 2 /* the latest, and one in case that makes no sense */
};

/* What could not be used of a file. */
typedef struct damage {
    int error; /* of opening or reading it */
    bool empty;
    uint64_t bytes;     /* that fail a checksum or make no sense */
    uint64_t cut_bytes; /* of a last frame that has no end */
    uint64_t oversized; /* frames */
    unsigned newer_format;
} damage_t;

/* What one process left in the file. */
typedef struct trail {
    uint64_t job;
    frame_t snapshots[TRAIL_SNAPSHOTS]; /* latest first; `stored` is NULL in an unused one */
    frame_t *events;
    size_t event_count;
    unsigned sound_slots;
    unsigned torn_slots;
    uint64_t torn_bytes;
    damage_t interrupted; /* the bytes of snapshots that it began and did not finish */
} trail_t;

typedef struct node_file {
    map_t trails; /* of trail_t, in order of their first frames */
    commons_t *commons;
    /* Without torn slots, and with a cut last frame: whether those are damage depends on the
     * state of the processes. */
    damage_t damage;
    /* Likewise frames that were interrupted, as if by a kill: here those that are of no trail. */
    damage_t interrupted;
    uint64_t interruptions; /* of trails too */
    time_t modified;
} node_file_t;

node_file_t node_file_read(const char *path);
void node_file_free(node_file_t *file);

#endif
