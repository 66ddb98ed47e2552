/* A simulated job: its grid, its nodes, and which recorded rank each rank plays. All that is random
 * follows from the seed. */
#ifndef BENCH_SIMULATOR_LAYOUT_H
#define BENCH_SIMULATOR_LAYOUT_H

#include "bench/simulator/program.h"

#include <strata/base.h>

enum {
    LAYOUT_LEAST_RANKS = 64
};

typedef enum placement {
    PLACEMENT_BLOCK,     /* each node has the ranks after those of the node before */
    PLACEMENT_CYCLIC,    /* ranks are dealt out to the nodes in turn */
    PLACEMENT_SCATTERED, /* blocks, on nodes in a random order */
} placement_t;

typedef struct layout {
    uint64_t seed;
    uint32_t size, per_node;
    placement_t placement;

    /* Set by layout_complete. */
    uint32_t nodes;
    uint32_t strides[DIMENSIONS]; /* between neighbours */
    uint32_t culprit;
    uint32_t *blocks; /* for each node */
} layout_t;

void layout_complete(layout_t *layout);
void layout_free(layout_t *layout);

/* One simulated rank. */
typedef struct player {
    const layout_t *layout;
    uint32_t rank, part, node;
    uint64_t pid;
    uint64_t lead_ns; /* of its node's clock */
} player_t;

/* False if the node has no rank in that seat. */
bool layout_player(const layout_t *layout, uint32_t node, uint32_t seat, player_t *player);

/* The rank that stands to the player as this recorded rank stood to its part. */
uint32_t player_peer(const player_t *player, uint32_t recorded);

/* Equal arguments give equal results. */
uint64_t layout_random(const layout_t *layout, uint64_t subject, uint64_t topic);

/* A time, made shorter by up to the share `spread`. A topic has one factor for each rank. */
uint64_t player_noisy(const player_t *player, uint64_t topic, uint64_t time, double spread);

#endif
