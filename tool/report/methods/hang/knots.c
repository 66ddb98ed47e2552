/* Collects the ranks of each knot of the wait-for graph. */
#include "tool/report/methods/hang/web.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>

static void consider_meeting(knot_t *knot, const meeting_t *meeting)
{
    const meeting_t *best = knot->meeting;
    if (best == NULL || (meeting->odd.count > 0) > (best->odd.count > 0) ||
        ((meeting->odd.count > 0) == (best->odd.count > 0) &&
         meeting->absent_size < best->absent_size))
        knot->meeting = meeting;
}

static knot_t *knot_with(map_t *knots, uint32_t key)
{
    return map_get(knots, &key, sizeof(key), sizeof(knot_t), NULL);
}

static bool is_done(const web_t *web, uint32_t gate)
{
    return gate < web->size && web->parts[gate].role == ROLE_DONE && !web->gates.items[gate].open;
}

/* Piles the ranks that are done among those that a gate waits for. Returns whether there are any.
 */
static bool find_done(const web_t *web, uint32_t gate, ranks_t *done)
{
    bool found = false;
    gate_walk_t walk = gates_leaving(&web->gates, gate);
    for (const gate_edge_t *edge; (edge = gates_next(&walk)) != NULL;) {
        if (!edge->weak && is_done(web, edge->to)) {
            ranks_pile(done, (rank_range_t){edge->to, edge->to});
            found = true;
        }
    }
    return found;
}

/* All who wait in vain for ranks that are done make one knot. */
static void gather_desertion(const web_t *web, map_t *knots)
{
    knot_t knot = {0};
    signed char *deserted = heap_zeroed(web->gates.count); /* of shared gates: 1 yes, -1 no */
    for (uint32_t rank = 0; rank < web->size; rank++) {
        const part_t *part = &web->parts[rank];
        uint32_t gate = part->role == ROLE_WAITING && !web->gates.items[rank].open
                            ? web->need_gates[part->need - web->scene->needs]
                            : GATE_NONE;
        if (gate == GATE_NONE || web->gates.items[gate].open)
            continue;
        if (is_done(web, gate))
            ranks_pile(&knot.done, (rank_range_t){gate, gate});
        else if (gate >= web->size && deserted[gate] == 0)
            deserted[gate] = find_done(web, gate, &knot.done) ? 1 : -1;
        if (!is_done(web, gate) && deserted[gate] <= 0)
            continue;
        ranks_add(&knot.ranks, rank);
        if (meeting_find(web, part->need) != NULL)
            consider_meeting(&knot, meeting_find(web, part->need));
    }
    free(deserted);
    ranks_sort(&knot.done);
    if (knot.ranks.count > 0)
        *knot_with(knots, GATE_NONE) = knot;
}

map_t web_knots(const web_t *web)
{
    map_t knots = {0};
    for (uint32_t rank = 0; rank < web->size; rank++)
        if (web->parts[rank].role == ROLE_WAITING && web->gates.items[rank].knot != GATE_NONE)
            ranks_add(&knot_with(&knots, web->gates.items[rank].knot)->ranks, rank);
    for (size_t i = 0; i < web->meetings.count; i++) {
        const meeting_t *meeting = map_at(&web->meetings, i);
        uint32_t key = web->gates.items[meeting->gate].knot;
        knot_t *knot = key != GATE_NONE ? map_find(&knots, &key, sizeof(key)) : NULL;
        if (knot != NULL)
            consider_meeting(knot, meeting);
    }
    gather_desertion(web, &knots);
    return knots;
}

bool web_has_knot(const web_t *web)
{
    for (uint32_t rank = 0; rank < web->size; rank++)
        if (web->parts[rank].role == ROLE_WAITING && !web->gates.items[rank].open)
            return true;
    return false;
}
