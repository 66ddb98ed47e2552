/* The tree as a picture. Nodes with the same ranks have the same colour, and an edge bears the
 * ranks where they change. */
#include "tool/report/methods/stacks/tree.h"

#include <stdlib.h>

static const char *colour_of(map_t *colours, const tree_node_t *node)
{
    if (node->failed.count > 0)
        return DOT_FAULT_COLOUR;
    if (node->ranks.count == 0)
        return NULL;
    bool added;
    size_t *number = map_get(colours, node->ranks.ranges, node->ranks.count * sizeof(rank_range_t),
                             sizeof(size_t), &added);
    *number = added ? colours->count - 1 : *number;
    return dot_class_colour(*number);
}

static void draw(dot_t *dot, const map_t *view, const char *title)
{
    const call_stack_t **stacks = stacks_sorted(view);
    tree_t tree = tree_build(stacks, view->count);
    map_t colours = {0};
    dot_begin(dot, title);
    dot_node(dot, 0, NULL, NULL, "shape=point");
    for (size_t i = 1; i < tree.count; i++) {
        const tree_node_t *node = map_at(&tree, i);
        bool splits = node->threads != node->parent->threads;
        dot_node(dot, i, stacks_label(&dot->page, node->place), colour_of(&colours, node), NULL);
        dot_edge(dot, node->parent->number, i,
                 splits ? ranks_phrase(&node->ranks, dot->page.pool) : NULL,
                 node->leads_to_failure ? "penwidth=2" : NULL);
    }
    dot_end(dot);
    map_free(&colours);
    tree_free(&tree);
    free(stacks);
}

void stacks_dot(const void *memory, dot_t *dot)
{
    const stacks_state_t *state = memory;
    if (state->hidden || state->space.count == 0)
        return;
    draw(dot, &state->space, "Stacks");
    if (state->time.count > state->space.count)
        draw(dot, &state->time, "Stacks over time");
}
