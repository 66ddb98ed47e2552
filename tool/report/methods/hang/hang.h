/* The method `hang`: why a job stands still, or did. */
#ifndef TOOL_REPORT_METHODS_HANG_HANG_H
#define TOOL_REPORT_METHODS_HANG_HANG_H

#include "tool/report/methods/hang/story.h"

typedef struct hang_state {
    scene_t scene;  /* the latest */
    map_t episodes; /* of episode_t */
    uint64_t episode_count;

    /* The conclusions. */
    groups_t groups;
    bool hung;              /* all ranks stand still */
    bool deadlocked;        /* some are proven to */
    bool may_be_deadlocked; /* and stack samples would tell */
    bool awaited;           /* some rank is in MPI */
    bool ended;             /* by its watchdogs */
    bool hopeless;          /* no rank can ever move */
} hang_state_t;

extern const method_t method_hang;

/* Who waits for whom, whatever the job's outcome. */
void hang_write_waits(const hang_state_t *state, page_t *page);

/* The method's own. */
void hang_write_text(const void *state, page_t *page);
void hang_write_json(const void *state, json_t *document, size_t job);
void hang_write_dot(const void *state, dot_t *dot);

#endif
