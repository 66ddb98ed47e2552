/* The highest scores among all ranks of a run. Their size does not grow with the ranks, and what
 * they hold does not depend on the order of merging. */
#ifndef TOOL_REPORT_METHODS_MODEL_STANDINGS_H
#define TOOL_REPORT_METHODS_MODEL_STANDINGS_H

#include "tool/report/methods/model/specimen.h"

enum {
    BOARD_SIZE = 320,
};

typedef struct entry {
    uint64_t score;
    uint32_t rank;
} entry_t;

/* The highest first, and of equal ones the lower rank. Negligible scores are left out. */
typedef struct board {
    entry_t *entries;
    size_t count;
    uint64_t total; /* of all ranks' scores */
} board_t;

typedef struct edge_standings {
    uint64_t key;
    uint64_t takers; /* ranks */
    board_t boards[EDGE_SCORES];
} edge_standings_t;

/* All zero is empty. */
typedef struct standings {
    uint64_t ranks;
    board_t boards[RANK_SCORES];
    map_t edges; /* by their keys */
} standings_t;

void model_standings_add(standings_t *standings, uint32_t rank, const scores_t *scores);
void model_standings_merge(standings_t *into, const standings_t *from);
void model_standings_archive(archive_t *archive, standings_t *standings);
void model_standings_free(standings_t *standings);

/* The ranks that lead, whose models are worth keeping. One that leads among all ranks does so in
 * every part that has it. The caller frees the set. */
ranks_t model_leaders(const standings_t *standings);

/* Whether the rank leads by its lot, and so whatever its times are. */
bool model_is_drawn(const standings_t *standings, uint32_t rank);

static inline const edge_standings_t *model_standings_of(const standings_t *standings, uint64_t key)
{
    return map_find(&standings->edges, &key, sizeof(key));
}

static inline uint64_t model_takers(const standings_t *standings, uint64_t key)
{
    const edge_standings_t *edge = model_standings_of(standings, key);
    return edge != NULL ? edge->takers : 0;
}

#endif
