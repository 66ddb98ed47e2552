/* Makes charts from state graphs. */
#include "tool/report/methods/model/chart.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>

static uint64_t mix_text(uint64_t hash, const char *text)
{
    for (; text != NULL && *text != '\0'; text++)
        hash = model_mix(hash, (unsigned char)*text);
    return hash;
}

static uint64_t frame_key(uint64_t caller, const graph_frame_t *frame, const place_t *place)
{
    if (place == NULL || place->file == NULL)
        return model_mix(caller, frame->identity);
    return mix_text(model_mix(caller, place->line), basename(place->file));
}

/* A compiler may give a rare branch, such as the one with the fault, its own copy of the next call.
 * So nodes go by lines and not by addresses. */
static node_t *make_nodes(const graph_t *graph, const payload_t *payload, pool_t *pool)
{
    uint64_t *keys = heap_zeroed((graph->frame_count + 1) * sizeof(*keys));
    const char *no_call = pool_text(pool, "");
    for (size_t i = 0; i < graph->frame_count; i++) {
        const graph_frame_t *frame = &graph->frames[i];
        keys[i + 1] =
            frame_key(keys[frame->caller], frame, payload_place(payload, frame->location, no_call));
    }
    node_t *nodes = heap_zeroed((graph->state_count + 1) * sizeof(*nodes));
    for (size_t i = 0; i < graph->state_count; i++) {
        const graph_state_t *state = &graph->states[i];
        nodes[i + 1] = (node_t){mix_text(keys[state->frame], state->call), state->identity,
                                state->call, state->where, state->polls};
    }
    free(keys);
    return nodes;
}

static void name_links(chart_t *chart)
{
    map_t firsts = {0};
    for (size_t i = 0; i < chart->link_count; i++) {
        link_t *link = &chart->links[i];
        bool added;
        link->key =
            model_mix(model_mix(0, chart->nodes[link->from].key), chart->nodes[link->to].key);
        size_t *first = map_get(&firsts, &link->key, sizeof(link->key), sizeof(*first), &added);
        link->twin = *first = added ? i : *first;
    }
    map_free(&firsts);
}

uint64_t model_chart_digest(const graph_t *graph)
{
    uint64_t digest = graph->state_count;
    for (size_t i = 0; i < graph->state_count; i++)
        digest = model_mix(digest, graph->states[i].identity + graph->states[i].polls);
    for (size_t i = 0; i < graph->edge_count; i++)
        digest = model_mix(digest, (uint64_t)graph->edges[i].from << 32 | graph->edges[i].to);
    return digest;
}

chart_t *model_chart_make(const graph_t *graph, const payload_t *payload, pool_t *pool)
{
    chart_t *chart = heap_zeroed(sizeof(*chart));
    *chart = (chart_t){1, make_nodes(graph, payload, pool), graph->state_count + 1,
                       heap_zeroed(graph->edge_count * sizeof(link_t)), graph->edge_count};
    for (size_t i = 0; i < graph->edge_count; i++)
        chart->links[i] = (link_t){.from = graph->edges[i].from, .to = graph->edges[i].to};
    name_links(chart);
    return chart;
}

static void archive_node(archive_t *archive, node_t *node)
{
    ARCHIVE_NUMBER(archive, node->key);
    ARCHIVE_NUMBER(archive, node->build);
    archive_name(archive, &node->call);
    archive_place(archive, &node->where);
    ARCHIVE_NUMBER(archive, node->polls);
}

static void archive_link(archive_t *archive, void *item, void *context)
{
    link_t *link = item;
    size_t nodes = ((const chart_t *)context)->node_count;
    ARCHIVE_BELOW(archive, link->from, nodes);
    archive_require(archive, ARCHIVE_BELOW(archive, link->to, nodes) != 0);
}

chart_t *model_chart_archive(archive_t *archive, chart_t *chart)
{
    if (archive->reading) {
        chart = heap_zeroed(sizeof(*chart));
        chart->owners = 1;
        HEAP_PUSH(chart->nodes, chart->node_count) = (node_t){0};
    }
    size_t states = archive_count(archive, chart->node_count - 1);
    for (size_t i = 1; i <= states && !archive_failed(archive); i++) {
        if (archive->reading)
            HEAP_PUSH(chart->nodes, chart->node_count) = (node_t){0};
        archive_node(archive, &chart->nodes[i]);
    }
    ARCHIVE_ARRAY(archive, chart->links, chart->link_count, archive_link, chart);
    if (archive->reading)
        name_links(chart);
    return chart;
}

void model_chart_release(chart_t *chart)
{
    if (--chart->owners > 0)
        return;
    free(chart->nodes);
    free(chart->links);
    free(chart);
}
