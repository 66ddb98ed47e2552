/* The states and edges that a rank's section names by number. Ranks with equal graphs share one. */
#ifndef TOOL_REPORT_METHODS_MODEL_CHART_H
#define TOOL_REPORT_METHODS_MODEL_CHART_H

#include "tool/report/archive/archive.h"
#include "tool/report/reader/graph.h"

/* A state. Copies that a compiler makes of one call are one node, if the lines are known. */
typedef struct node {
    uint64_t key;
    uint64_t build; /* equal only in runs of one build */
    const char *call;
    const place_t *where;
    bool polls;
} node_t;

typedef struct link {
    uint32_t from, to; /* numbers of states; `from` is 0 for a thread's first call */
    uint64_t key;
    size_t twin; /* the index of the first link with this key */
} link_t;

typedef struct chart {
    size_t owners;
    node_t *nodes; /* by the state's number; the first is none */
    size_t node_count;
    link_t *links; /* by the edge's number less one */
    size_t link_count;
} chart_t;

/* Equal for the graphs that give equal charts. */
uint64_t model_chart_digest(const graph_t *graph);

/* Each gives a chart with one owner. The second writes one instead, unless it is given NULL. */
chart_t *model_chart_make(const graph_t *graph, const payload_t *payload, pool_t *pool);
chart_t *model_chart_archive(archive_t *archive, chart_t *chart);
void model_chart_release(chart_t *chart);

static inline uint64_t model_mix(uint64_t hash, uint64_t value)
{
    hash = (hash + value + 1) * 0xbf58476d1ce4e5b9U;
    hash = (hash ^ hash >> 31) * 0x94d049bb133111ebU;
    return hash ^ hash >> 30;
}

#endif
