/* One process's state graph, as the provider `paths` saved it. */
#ifndef TOOL_REPORT_READER_GRAPH_H
#define TOOL_REPORT_READER_GRAPH_H

#include "tool/report/analyses/gaps.h"
#include "tool/report/reader/process.h"

typedef struct graph_state {
    uint64_t identity;    /* of the call and its path: equal in all ranks and runs of one build */
    const char *call;     /* the pool's */
    const place_t *where; /* the innermost frame in the application, or NULL */
    bool polls;           /* how often it is called depends on timing */
    bool collective;
} graph_state_t;

typedef struct graph_edge {
    uint32_t from, to; /* numbers of states; `from` is 0 for a thread's first call */
    uint64_t count;
} graph_edge_t;

/* The state or edge with the number N is at index N - 1. Another module's section may name a higher
 * number, if it was saved a moment later. */
typedef struct graph {
    graph_state_t *states;
    size_t state_count;
    graph_edge_t *edges;
    size_t edge_count;
} graph_t;

/* False, with nothing to free, if the process has no graph. */
bool graph_read(graph_t *graph, const process_t *process, gaps_t *gaps, pool_t *pool);
void graph_free(graph_t *graph);

#endif
