/* Finds the states whose counts say nothing about progress: by what their loops are made of, and
 * by the counts of ranks that are level in other respects. */
#include "tool/report/base/heap.h"
#include "tool/report/methods/progress/pair.h"

#include <stdlib.h>
#include <string.h>

enum {
    PAIR_BUDGET = 8192, /* pairs to study, but at least two for each party */
    SERVER_LIMIT = 16,
};

/* A largest loop with no collective in it, so that nothing makes its ranks keep pace. */
typedef struct region {
    bool wildcard;
    bool on_demand; /* messages set its pace */
    bool shared;    /* with the server that is being studied */
} region_t;

static const loop_t *region_of(const node_t *node)
{
    const loop_t *region = NULL;
    for (const loop_t *loop = node->loop; loop != NULL && !loop->collective; loop = loop->parent)
        region = loop;
    return region;
}

/* It looks for any message, or goes round several polls. A poll heads a loop only if all do. */
static bool awaits_events(const node_t *node)
{
    const station_t *station = node->station;
    return station->polls && ((station->wildcard && strstr(station->call, "probe") != NULL) ||
                              (node->loop->header != node && node->loop->header->station->polls));
}

/* The ranks that never enter a loop with a wildcard, and are in a loop beside it, are its workers:
 * each goes round as often as it is given work. */
static void find_workers(const chart_t *chart, region_t *const *regions_of, region_t *regions,
                         size_t server)
{
    for (size_t i = 0; i < chart->loop_count; i++)
        regions[i].shared = false;
    for (const party_t *party = chart->parties; party < chart->parties + chart->party_count;
         party++) {
        bool serves = false;
        for (size_t i = 0; i < party->stop_count && !serves; i++)
            serves = regions_of[party->stops[i].node - chart->nodes] == &regions[server];
        for (size_t i = 0; i < party->stop_count && serves; i++)
            if (regions_of[party->stops[i].node - chart->nodes] != NULL)
                regions_of[party->stops[i].node - chart->nodes]->shared = true;
    }
    for (size_t i = 0; i < chart->loop_count && regions[server].shared; i++)
        if (!regions[i].shared && !chart->loops[i].collective &&
            chart->loops[i].parent == chart->loops[server].parent)
            regions[i].on_demand = true;
}

static void mark_by_shape(chart_t *chart)
{
    region_t *regions = heap_zeroed(chart->loop_count * sizeof(*regions));
    region_t **regions_of = heap_zeroed(chart->node_count * sizeof(region_t *));
    for (size_t i = 0; i < chart->node_count; i++) {
        const loop_t *loop = region_of(&chart->nodes[i]);
        if (loop == NULL)
            continue;
        regions_of[i] = &regions[loop - chart->loops];
        regions_of[i]->wildcard |= chart->nodes[i].station->wildcard;
        regions_of[i]->on_demand |= awaits_events(&chart->nodes[i]);
    }
    for (size_t i = 0; i < chart->loop_count; i++)
        regions[i].on_demand &= regions[i].wildcard;
    for (size_t i = 0, servers = 0; i < chart->loop_count && servers < SERVER_LIMIT; i++)
        if (regions[i].wildcard) {
            find_workers(chart, regions_of, regions, i);
            servers++;
        }
    for (size_t i = 0; i < chart->node_count; i++) {
        node_t *node = &chart->nodes[i];
        node->uneven = node->station->polls || (node->station->threaded && node->loop != NULL) ||
                       (regions_of[i] != NULL && regions_of[i]->on_demand);
    }
    free(regions);
    free((void *)regions_of);
}

/* Whether only this edge leads to `next`, within a loop. */
static bool is_sole_way(const chart_t *chart, const size_t *entries, const node_t *node,
                        const node_t *next)
{
    return entries[next - chart->nodes] == 1 && node->loop != NULL &&
           node_outermost(next) == node_outermost(node) && !next->station->collective;
}

/* Where a loop only goes round again, one of the ways leads to a state with other entries. */
static void mark_branches(chart_t *chart)
{
    size_t *entries = heap_zeroed(chart->node_count * sizeof(*entries));
    for (const node_t *node = chart->nodes; node < chart->nodes + chart->node_count; node++)
        for (size_t i = 0; i < node->next_count; i++)
            entries[node->next[i] - chart->nodes]++;
    const node_t **open = NULL;
    size_t open_count = 0;
    for (const node_t *node = chart->nodes; node < chart->nodes + chart->node_count; node++) {
        size_t ways = 0;
        for (size_t i = 0; i < node->next_count; i++)
            ways += is_sole_way(chart, entries, node, node->next[i]);
        if (ways > 1)
            HEAP_PUSH(open, open_count) = node;
    }
    for (size_t done = 0; done < open_count; done++)
        for (size_t i = 0; i < open[done]->next_count; i++) {
            node_t *next = open[done]->next[i];
            if (!next->branch && is_sole_way(chart, entries, open[done], next)) {
                next->branch = true;
                HEAP_PUSH(open, open_count) = next;
            }
        }
    free(entries);
    free((void *)open);
}

/* A collective is even within each communicator, so it is judged for each pair anew. */
static void mark_misleading(const meetings_t *meetings)
{
    for (size_t i = 0; i < meetings->count; i++)
        if (meetings->items[i].misleads && !meetings->items[i].node->station->collective)
            meetings->items[i].node->uneven = true;
}

/* The one that is ahead in an outer loop cannot have made fewer trips of an even inner one. */
static void mark_contrary(const meetings_t *meetings)
{
    verdict_t verdict = pair_count(meetings);
    if (verdict.standing != STANDING_BEHIND && verdict.standing != STANDING_AHEAD)
        return;
    for (size_t i = 0; i < meetings->count; i++) {
        const meeting_t *meeting = &meetings->items[i];
        standing_t standing = meeting_standing(meeting);
        if (standing != STANDING_LEVEL && standing != verdict.standing &&
            !meeting->node->station->collective)
            meeting->node->uneven = true;
    }
}

/* Neighbours in the chart are at one place, and so tell the most. */
static void study_pairs(const chart_t *chart, void (*mark)(const meetings_t *meetings),
                        bool trusting)
{
    size_t count = chart->party_count, reach = PAIR_BUDGET / (count + 1) + 2;
    for (size_t step = 1; step <= reach; step++)
        for (size_t i = 0; i + step < count; i++) {
            meetings_t meetings =
                pair_meetings(&chart->parties[i], &chart->parties[i + step], trusting);
            mark(&meetings);
            free(meetings.items);
        }
}

void chart_find_uneven(chart_t *chart)
{
    mark_by_shape(chart);
    mark_branches(chart);
    study_pairs(chart, mark_misleading, false);
    /* Few counts can be equal by chance, now that most uneven loops are known. */
    study_pairs(chart, mark_misleading, true);
    study_pairs(chart, mark_contrary, false);
}
