/* One rank's section "model" as it was saved, and the scores by which the rank may stand out. Every
 * rank is scored where its file is read; only those that are kept are ever decoded. */
#ifndef TOOL_REPORT_METHODS_MODEL_SPECIMEN_H
#define TOOL_REPORT_METHODS_MODEL_SPECIMEN_H

#include "tool/report/methods/model/chart.h"

enum {
    MODEL_BUCKETS = 26,
    MODEL_MOST_TRACKS = 256,
    MODEL_MOST_WINDOWS = 4096,
};

typedef struct specimen {
    size_t owners;
    uint32_t rank;
    uint64_t host; /* ranks with the same one have one clock */
    bool finalized;
    chart_t *chart;
    size_t size;
    unsigned char bytes[];
} specimen_t;

/* Times of one rank on one edge. */
typedef enum edge_score {
    SCORE_PEAK,    /* its longest visit, beyond the third longest */
    SCORE_SURPLUS, /* all visits, beyond the pace of its best window */
    SCORE_TOTAL,
    SCORE_FIRST, /* the first visit, which the first two leave out as warm-up */
    SCORE_SLEEP, /* between the calls, and in the second */
    EDGE_SCORES,
} edge_score_t;

/* Those of a whole rank. */
typedef enum rank_score {
    SCORE_LOT, /* no time, but a hash of the rank */
    SCORE_LOST,
    SCORE_THREADS,
    SCORE_STUCK,  /* since its last call */
    SCORE_WAITED, /* in its last call */
    RANK_SCORES,
} rank_score_t;

typedef struct edge_scores {
    uint64_t key;
    uint64_t of[EDGE_SCORES];
} edge_scores_t;

/* Times are microseconds. */
typedef struct scores {
    bool has_threads; /* that have called MPI */
    uint64_t of[RANK_SCORES];
    edge_scores_t *edges; /* those that it took; for the caller to free */
    size_t edge_count;
    uint64_t role; /* a hash of those that it took, and that have nothing to do with polling */
    uint64_t own;  /* all its time between calls */
} scores_t;

/* False, with nothing to free, if the section makes no sense. */
bool model_score(const specimen_t *specimen, scores_t *scores);

/* The sends of a state to MPI_PROC_NULL count as an edge of their own, and as another if they are
 * exceptions: the state has sent to a rank many times for each. */
static inline uint64_t model_void_key(const node_t *node, bool exceptional)
{
    return model_mix(node->key, exceptional);
}

static inline bool model_voids_are_exceptions(uint64_t voids, uint64_t visits)
{
    return voids <= 2 && visits >= 8 * voids;
}

/* Rank 0 has the highest. */
static inline uint64_t model_lot(uint32_t rank)
{
    return rank == 0 ? UINT64_C(1) << 40 : model_mix(0, rank) >> 24;
}

#endif
