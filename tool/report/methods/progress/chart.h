/* The merged graph of a whole job, with its loops and the classes of ranks in it. */
#ifndef TOOL_REPORT_METHODS_PROGRESS_CHART_H
#define TOOL_REPORT_METHODS_PROGRESS_CHART_H

#include "tool/report/methods/progress/courses.h"

/* States that all lead to each other. Without its header it falls into the loops within it, so a
 * loop may have any number of entries. */
typedef struct loop {
    struct loop *parent; /* or NULL */
    struct node *header;
    struct loop *outermost;
    size_t depth;    /* from 1 */
    bool collective; /* some state in it is, at any depth */
} loop_t;

typedef struct node {
    const station_t *station;
    struct node **next;
    size_t next_count;
    loop_t *loop;      /* the innermost, or NULL */
    uint64_t visitors; /* ranks */
    uint64_t most;     /* visits by one of them */
    bool branch;       /* it is one of several ways through a round, which ranks may take in turn */
    bool uneven;       /* ranks that keep pace visit it a different number of times */
} node_t;

typedef struct stop {
    node_t *node;
    uint64_t count;
    uint64_t age;
} stop_t;

/* A class of ranks. */
typedef struct party {
    ranks_t ranks;
    graph_stance_t stance;
    stop_t at;     /* its count is 0 if parties with different ones have been joined */
    stop_t *stops; /* in the order of the nodes */
    size_t stop_count;
} party_t;

/* Its order does not depend on that of merging. It refers to the courses' stations. */
typedef struct chart {
    node_t *nodes;
    size_t node_count;
    loop_t *loops; /* each after its parent */
    size_t loop_count;
    party_t *parties; /* by where they are */
    size_t party_count;
} chart_t;

chart_t chart_make(const courses_t *courses);
void chart_free(chart_t *chart);

/* NULL if it is in no loop. */
static inline const loop_t *node_outermost(const node_t *node)
{
    return node->loop != NULL ? node->loop->outermost : NULL;
}

/* NULL if the party has not been there, or only long ago. */
const stop_t *party_stop(const party_t *party, const node_t *node);
void party_free(party_t *party);

/* loops.c, for chart_make. */
void chart_find_loops(chart_t *chart);

/* uneven.c, for chart_make. */
void chart_find_uneven(chart_t *chart);

#endif
