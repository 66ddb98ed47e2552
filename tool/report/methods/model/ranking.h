/* Phases, ranks and transitions, ranked by the dissimilarity of their models. */
#ifndef TOOL_REPORT_METHODS_MODEL_RANKING_H
#define TOOL_REPORT_METHODS_MODEL_RANKING_H

#include "tool/report/methods/model/anomalies.h"
#include "tool/report/methods/model/smm.h"

typedef struct ranked_phase {
    size_t part;
    const char *name;
    double deviation; /* of the rank that has the most */
    uint32_t rank;
} ranked_phase_t;

typedef struct ranked_rank {
    uint32_t rank;
    size_t cluster;
    double from_centre, from_neighbours;
    double score; /* the second, less what the rank has when it is well */
} ranked_rank_t;

typedef struct ranked_edge {
    node_t from, to;
    uint32_t rank;
    double score;
    double expected, observed; /* for one visit */
} ranked_edge_t;

typedef struct ranked_edges {
    ranked_edge_t *items;
    size_t count;
} ranked_edges_t;

typedef struct cluster {
    ranks_t ranks;
    uint32_t centre;
    smm_t model; /* of that rank */
} cluster_t;

/* All lists have the most abnormal first. All but the phases are of the part `shown`. */
typedef struct ranking {
    division_t division;
    metric_t metric;
    ranked_phase_t *phases;
    size_t phase_count;
    size_t shown;
    const char *shown_name;
    double threshold; /* 0 if the number of clusters was given */
    cluster_t *clusters;
    size_t cluster_count;
    ranked_rank_t *ranks;
    size_t rank_count;
    uint32_t suspect; /* the first anomaly's rank, else the first of `ranks` */
    smm_t suspect_model;
    ranked_edges_t distinguishing; /* that set the suspect apart from the nearest other ranks */
    ranked_edges_t unusual;        /* whose longest visit is the least likely */
} ranking_t;

/* `division` and `metric` are set already. */
void model_rank_phases(ranking_t *ranking, const inquiry_t *inquiry);

/* `shown` is set already, and `suspect` too or RANK_UNKNOWN. */
void model_rank_ranks(ranking_t *ranking, const inquiry_t *inquiry);

/* transitions.c. `models` has one for each subject of the run. */
void model_rank_distinguishing(ranking_t *ranking, const smm_t *normal);
void model_rank_unusual(ranking_t *ranking, const inquiry_t *inquiry, const smm_t *models);

void model_ranking_free(ranking_t *ranking);

#endif
