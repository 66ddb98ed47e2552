/* Lays the ranks out as a grid whose rows wrap into each other. */
#include "bench/simulator/layout.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>

enum {
    CLUSTER = 16, /* ranks that are mostly refined together */
    SKEW_SECONDS = 10,
};

/* Those of the rewriters are small numbers. */
#define TOPIC(name) (UINT64_MAX - (name))
enum {
    CULPRIT,
    SHUFFLE,
    REFINED_CLUSTER,
    REFINED_ALONE,
    FIRST_PID,
    SKEW,
};

/* SplitMix64. */
static uint64_t scramble(uint64_t bits)
{
    bits += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

uint64_t layout_random(const layout_t *layout, uint64_t subject, uint64_t topic)
{
    return scramble(scramble(scramble(layout->seed) + subject) + topic);
}

void layout_complete(layout_t *layout)
{
    uint32_t side = 1;
    while ((uint64_t)(side + 1) * (side + 1) * (side + 1) <= layout->size)
        side++;
    layout->strides[0] = 1;
    layout->strides[1] = side;
    layout->strides[2] = side * side;
    /* No neighbour of the culprit is the first or the last rank, or beyond them. */
    uint32_t margin = layout->strides[2] + 1;
    layout->culprit =
        margin + (uint32_t)(layout_random(layout, 0, TOPIC(CULPRIT)) % (layout->size - 2 * margin));

    layout->nodes = (layout->size - 1) / layout->per_node + 1;
    layout->blocks = heap_zeroed(layout->nodes * sizeof(uint32_t));
    for (uint32_t node = 0; node < layout->nodes; node++) {
        uint64_t other = layout->placement == PLACEMENT_SCATTERED
                             ? layout_random(layout, node, TOPIC(SHUFFLE)) % (node + 1)
                             : node;
        layout->blocks[node] = layout->blocks[other];
        layout->blocks[other] = node;
    }
}

void layout_free(layout_t *layout)
{
    free(layout->blocks);
}

static uint32_t part_of(const layout_t *layout, uint32_t rank)
{
    if (rank == 0 || rank == layout->size - 1)
        return rank == 0 ? PART_FIRST : PART_LAST;
    if (rank == layout->culprit)
        return PART_CULPRIT;
    for (uint32_t i = 0; i < DIMENSIONS; i++) {
        if (rank == layout->culprit + layout->strides[i])
            return PART_CULPRIT + 1 + i;
        if (rank + layout->strides[i] == layout->culprit)
            return PART_CULPRIT - 1 - i;
    }
    bool refined = (layout_random(layout, rank / CLUSTER, TOPIC(REFINED_CLUSTER)) % 100 < 30) !=
                   (layout_random(layout, rank, TOPIC(REFINED_ALONE)) % 100 < 10);
    if (rank < layout->culprit)
        return refined ? PART_BEFORE_REFINED : PART_BEFORE;
    return refined ? PART_AFTER_REFINED : PART_AFTER;
}

bool layout_player(const layout_t *layout, uint32_t node, uint32_t seat, player_t *player)
{
    const uint64_t second = 1000000000;
    uint64_t rank = layout->placement == PLACEMENT_CYCLIC
                        ? (uint64_t)seat * layout->nodes + node
                        : (uint64_t)layout->blocks[node] * layout->per_node + seat;
    if (seat >= layout->per_node || rank >= layout->size)
        return false;
    *player =
        (player_t){.layout = layout,
                   .rank = (uint32_t)rank,
                   .part = part_of(layout, (uint32_t)rank),
                   .node = node,
                   .pid = 1000 + layout_random(layout, node, TOPIC(FIRST_PID)) % 4000000 + seat,
                   .lead_ns = layout_random(layout, node, TOPIC(SKEW)) % (SKEW_SECONDS * second)};
    return true;
}

uint32_t player_peer(const player_t *player, uint32_t recorded)
{
    const layout_t *layout = player->layout;
    uint32_t ahead = (recorded + PARTS - player->part) % PARTS, behind = PARTS - ahead;
    uint32_t distance = ahead == 0             ? 0
                        : ahead <= DIMENSIONS  ? layout->strides[ahead - 1]
                        : behind <= DIMENSIONS ? layout->size - layout->strides[behind - 1]
                                               : ahead;
    return (player->rank + distance) % layout->size;
}

uint64_t player_noisy(const player_t *player, uint64_t topic, uint64_t time, double spread)
{
    double uniform = (double)(layout_random(player->layout, player->rank, topic) >> 11) / 0x1p53;
    return time - (uint64_t)((double)time * spread * uniform);
}
