/* Which of two classes of ranks has come further. */
#ifndef TOOL_REPORT_METHODS_PROGRESS_PAIR_H
#define TOOL_REPORT_METHODS_PROGRESS_PAIR_H

#include "tool/report/methods/progress/chart.h"

/* Of the first to the second. */
typedef enum standing {
    STANDING_UNRELATED,
    STANDING_LEVEL,
    STANDING_BEHIND,
    STANDING_AHEAD,
} standing_t;

/* A state that both have visited, and that is not known to be uneven. */
typedef struct meeting {
    node_t *node;
    uint64_t counts[2];
    uint64_t ages[2];
    bool misleads; /* its counts differ, and not because one is behind */
    bool doubtful; /* they differ by far more than one round usually explains */
} meeting_t;

typedef struct meetings {
    meeting_t *items; /* in the order of the nodes; the caller frees them */
    size_t count;
} meetings_t;

/* With `trusting`, no two counts are taken to be equal by chance. */
meetings_t pair_meetings(const party_t *first, const party_t *second, bool trusting);

typedef struct verdict {
    standing_t standing;
    meeting_t counted; /* the state whose counts decided; its node is NULL if the positions did */
} verdict_t;

/* By the counts alone, from the outermost loop inward. Level if none differs. */
verdict_t pair_count(const meetings_t *meetings);

verdict_t pair_compare(const chart_t *chart, const party_t *first, const party_t *second);

static inline standing_t meeting_standing(const meeting_t *meeting)
{
    if (meeting->counts[0] == meeting->counts[1])
        return STANDING_LEVEL;
    return meeting->counts[0] < meeting->counts[1] ? STANDING_BEHIND : STANDING_AHEAD;
}

#endif
