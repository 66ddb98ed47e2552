/* Numbers the merged states, and turns courses into parties. */
#include "tool/report/methods/progress/chart.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>

static int by_identity(const void *a, const void *b)
{
    return ORDER(((const node_t *)a)->station->identity, ((const node_t *)b)->station->identity);
}

static node_t *node_of(const chart_t *chart, uint64_t identity)
{
    const node_t key = {.station = &(station_t){.identity = identity}};
    return bsearch(&key, chart->nodes, chart->node_count, sizeof(key), by_identity);
}

static int by_ends(const void *a, const void *b)
{
    const track_t *first = *(const track_t *const *)a, *second = *(const track_t *const *)b;
    return first->from != second->from ? ORDER(first->from, second->from)
                                       : ORDER(first->to, second->to);
}

static void add_nodes(chart_t *chart, const courses_t *courses)
{
    chart->node_count = courses->stations.count;
    chart->nodes = heap_zeroed(chart->node_count * sizeof(node_t));
    for (size_t i = 0; i < chart->node_count; i++)
        chart->nodes[i].station = map_at(&courses->stations, i);
    heap_sort(chart->nodes, chart->node_count, sizeof(node_t), by_identity);

    const track_t **tracks = map_sorted(&courses->tracks, by_ends);
    for (size_t i = 0; i < courses->tracks.count; i++) {
        node_t *from = node_of(chart, tracks[i]->from), *to = node_of(chart, tracks[i]->to);
        if (from != NULL && to != NULL)
            HEAP_PUSH(from->next, from->next_count) = to;
    }
    free((void *)tracks);
}

static int by_node(const void *a, const void *b)
{
    return ORDER(((const stop_t *)a)->node, ((const stop_t *)b)->node);
}

static party_t make_party(const chart_t *chart, const course_t *course)
{
    party_t party = {.stance = course->stance, .stop_count = course->visit_count};
    ranks_merge(&party.ranks, &course->ranks);
    party.stops = heap_zeroed(party.stop_count * sizeof(stop_t));
    uint64_t size = ranks_size(&party.ranks);
    for (size_t i = 0; i < party.stop_count; i++) {
        node_t *node = node_of(chart, course->visits[i].station);
        party.stops[i] = (stop_t){node, course->visits[i].count, course->visits[i].age};
        node->visitors += size;
        node->most = course->visits[i].count > node->most ? course->visits[i].count : node->most;
    }
    party.at = party.stops[0];
    heap_sort(party.stops, party.stop_count, sizeof(stop_t), by_node);
    return party;
}

static int by_position(const void *a, const void *b)
{
    const party_t *first = a, *second = b;
    int order = ORDER(first->at.node, second->at.node);
    order = order != 0 ? order : ORDER(first->stance, second->stance);
    order = order != 0 ? order : ORDER(first->at.count, second->at.count);
    order = order != 0 ? order : ORDER(second->stop_count, first->stop_count);
    return order != 0 ? order : ORDER(ranks_first(&first->ranks), ranks_first(&second->ranks));
}

chart_t chart_make(const courses_t *courses)
{
    chart_t chart = {.party_count = courses->courses.count};
    add_nodes(&chart, courses);
    chart.parties = heap_zeroed(chart.party_count * sizeof(party_t));
    for (size_t i = 0; i < chart.party_count; i++)
        chart.parties[i] = make_party(&chart, map_at(&courses->courses, i));
    heap_sort(chart.parties, chart.party_count, sizeof(party_t), by_position);
    chart_find_loops(&chart);
    chart_find_uneven(&chart);
    return chart;
}

const stop_t *party_stop(const party_t *party, const node_t *node)
{
    const stop_t key = {.node = (node_t *)node};
    return bsearch(&key, party->stops, party->stop_count, sizeof(key), by_node);
}

void party_free(party_t *party)
{
    ranks_free(&party->ranks);
    free(party->stops);
}

void chart_free(chart_t *chart)
{
    for (size_t i = 0; i < chart->node_count; i++)
        free((void *)chart->nodes[i].next);
    for (size_t i = 0; i < chart->party_count; i++)
        party_free(&chart->parties[i]);
    free(chart->nodes);
    free(chart->loops);
    free(chart->parties);
    *chart = (chart_t){0};
}
