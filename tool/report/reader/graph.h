/* One process's state graph, as the provider `paths` saved it. */
#ifndef TOOL_REPORT_READER_GRAPH_H
#define TOOL_REPORT_READER_GRAPH_H

#include "tool/report/analyses/gaps.h"
#include "tool/report/reader/process.h"

/* For payload_place. */
typedef struct graph_frame {
    uint32_t caller; /* the number of an earlier frame, or 0 for the outermost */
    strata_location_t location;
    uint64_t identity; /* of the path up to here */
} graph_frame_t;

typedef struct graph_state {
    uint64_t identity;    /* of the call and its path: equal in all ranks and runs of one build */
    const char *call;     /* the pool's */
    const place_t *where; /* the innermost frame in the application, or NULL */
    bool polls;           /* how often it is called depends on timing */
    bool collective;
    bool wildcard;  /* it takes any sender, or any one of its requests */
    uint32_t frame; /* the number of the path's innermost frame, or 0 if it has none */
} graph_state_t;

typedef struct graph_edge {
    uint32_t from, to; /* numbers of states; `from` is 0 for a thread's first call */
    uint64_t count;    /* of all threads */
} graph_edge_t;

/* One thread's use of an edge. */
typedef struct graph_pass {
    uint32_t edge;
    uint64_t count;
    uint64_t age; /* the thread's calls since it last took the edge, without polls */
} graph_pass_t;

typedef enum graph_stance {
    GRAPH_AFTER, /* the call has returned */
    GRAPH_INSIDE,
    GRAPH_SENDING, /* it has, and the thread is in a small send whose state is not known yet */
} graph_stance_t;

/* A thread that has ended hands its counts on to a later one. */
typedef struct graph_thread {
    uint32_t state; /* of its latest call; 0 if it has ended, or the state did not fit */
    graph_stance_t stance;
    graph_pass_t *passes;
    size_t pass_count;
} graph_thread_t;

/* The frame, state or edge with the number N is at index N - 1. Another module's section may name a
 * higher number, if it was saved a moment later. */
typedef struct graph {
    graph_state_t *states;
    size_t state_count;
    graph_edge_t *edges;
    size_t edge_count;
    graph_frame_t *frames;
    size_t frame_count;
    graph_thread_t *threads; /* in the order of their first calls */
    size_t thread_count;
    bool full; /* some calls were left out; graph_read has added that gap */
    /* A memo that is equal for processes whose graphs differ at most in their threads and counts.
     * They share one array of states, and one of frames. */
    const void *shape;
} graph_t;

/* False, with nothing to free, if the process has no graph. It lasts while the process is open. */
bool graph_read(graph_t *graph, const process_t *process, gaps_t *gaps, pool_t *pool);
void graph_free(graph_t *graph);

#endif
