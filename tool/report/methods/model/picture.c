/* Draws the models of one phase: the suspect's, and that of each cluster's centre. */
#include "tool/report/methods/model/model.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>

enum {
    MOST_CLUSTERS = 6,
    MOST_EDGES = 150, /* those with the most time; Graphviz takes minutes for many more */
};

typedef struct drawn_state {
    const node_t *node;
    uint64_t number;
    double time, visits;
} drawn_state_t;

static int by_time(const void *left, const void *right)
{
    const transition_t *a = left, *b = right;
    int order = ORDER(b->cell.gap.sum + b->cell.call.sum, a->cell.gap.sum + a->cell.call.sum);
    return order != 0 ? order : ORDER(a->series->key, b->series->key);
}

static drawn_state_t *state_of(map_t *states, const node_t *node)
{
    bool added;
    drawn_state_t *state = map_get(states, &node->key, sizeof(node->key), sizeof(*state), &added);
    if (added)
        *state = (drawn_state_t){.node = node, .number = states->count};
    return state;
}

static void draw_edge(dot_t *dot, map_t *states, const transition_t *transition, bool faulty)
{
    const page_t *page = &dot->page;
    const timing_t *gap = &transition->cell.gap;
    uint64_t from = state_of(states, &transition->series->from)->number;
    drawn_state_t *to = state_of(states, &transition->series->to);
    to->time += transition->cell.call.sum;
    to->visits += transition->cell.call.count;
    dot_edge(dot, from, to->number,
             pool_format(page->pool, "p=%.2f, %.0f x %s +- %s", transition->probability, gap->count,
                         page_time(page, gap->sum / gap->count),
                         page_time(page, model_deviation(gap))),
             faulty ? "color=red, fontcolor=red, penwidth=3" : NULL);
}

static void draw_state(dot_t *dot, const drawn_state_t *state, const char *colour)
{
    char *label = heap_format("%s", state->node->call);
    if (state->node->where != NULL)
        heap_append(&label, "\n%s", page_place(&dot->page, state->node->where, true));
    if (state->visits > 0)
        heap_append(&label, "\n%s each", page_time(&dot->page, state->time / state->visits));
    dot_node(dot, state->number, label, colour, NULL);
    free(label);
}

static void draw_model(dot_t *dot, const smm_t *model, const char *title, const char *colour,
                       uint64_t faulty_edge)
{
    if (model->count == 0)
        return;
    transition_t *sorted = heap_copy(model->transitions, model->count * sizeof(*sorted));
    map_t states = {0};
    heap_sort(sorted, model->count, sizeof(*sorted), by_time);
    dot_begin(dot, model->count <= MOST_EDGES
                       ? title
                       : pool_format(dot->page.pool, "%s; %d of %zu transitions", title, MOST_EDGES,
                                     model->count));
    for (size_t i = 0; i < model->count && i < MOST_EDGES; i++)
        draw_edge(dot, &states, &sorted[i], sorted[i].series->key == faulty_edge);
    for (size_t i = 0; i < states.count; i++)
        draw_state(dot, map_at(&states, i), colour);
    dot_end(dot);
    map_free(&states);
    free(sorted);
}

void model_write_dot(const void *argument, dot_t *dot)
{
    const model_state_t *state = argument;
    const ranking_t *ranking = &state->ranking;
    pool_t *pool = dot->page.pool;
    if (state->anomalies > 0)
        draw_model(dot, &ranking->suspect_model,
                   pool_format(pool, "Model of the abnormal rank %u in %s", ranking->suspect,
                               ranking->shown_name),
                   DOT_FAULT_COLOUR, state->faulty_edge);
    for (size_t i = 0; i < ranking->cluster_count && i < MOST_CLUSTERS; i++) {
        const cluster_t *cluster = &ranking->clusters[i];
        if (state->anomalies == 0 || cluster->centre != ranking->suspect)
            draw_model(dot, &cluster->model,
                       pool_format(pool, "Model of rank %u in %s, for %s", cluster->centre,
                                   ranking->shown_name, ranks_phrase(&cluster->ranks, pool)),
                       dot_class_colour(i), 0);
    }
}
