/* Finds nested loops as strongly connected components: each gives up its header, and what is left
 * of it is searched again. */
#include "tool/report/base/heap.h"
#include "tool/report/methods/progress/chart.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEPTH_LIMIT = 128, /* loops further in are part of the last */
};

/* What Tarjan's algorithm knows of a node. */
typedef struct mark {
    size_t index, low; /* from 1 */
    size_t followed;   /* edges */
    node_t *parent;
    bool waiting; /* for its component to be complete */
} mark_t;

typedef struct search {
    chart_t *chart;
    size_t depth; /* of the loops that are being split */
    mark_t *marks;
    size_t entered;
    node_t **waiting;
    size_t waiting_count;
} search_t;

static mark_t *mark_of(const search_t *search, const node_t *node)
{
    return &search->marks[node - search->chart->nodes];
}

static bool is_open(const search_t *search, const node_t *node)
{
    if (node->loop == NULL)
        return search->depth == 0;
    return node->loop->depth == search->depth && node->loop->header != node;
}

/* The best header is one that every rank passes once in each of its longest rounds. */
static bool heads_better(const node_t *node, const node_t *rival)
{
    int order = ORDER(rival->station->polls, node->station->polls);
    order = order != 0 ? order : ORDER(node->station->collective, rival->station->collective);
    order = order != 0 ? order : ORDER(node->visitors, rival->visitors);
    order = order != 0 ? order : ORDER(rival->most, node->most);
    return order != 0 ? order > 0 : node < rival;
}

static bool leads_to_itself(const node_t *node)
{
    for (size_t i = 0; i < node->next_count; i++)
        if (node->next[i] == node)
            return true;
    return false;
}

static void add_loop(chart_t *chart, node_t *const *members, size_t count)
{
    loop_t *loop = &chart->loops[chart->loop_count++], *parent = members[0]->loop;
    *loop = (loop_t){.parent = parent,
                     .header = members[0],
                     .outermost = parent != NULL ? parent->outermost : loop,
                     .depth = parent != NULL ? parent->depth + 1 : 1};
    for (size_t i = 0; i < count; i++) {
        members[i]->loop = loop;
        loop->collective |= members[i]->station->collective;
        if (heads_better(members[i], loop->header))
            loop->header = members[i];
    }
}

static void take_component(search_t *search, const node_t *root)
{
    size_t end = search->waiting_count;
    do
        mark_of(search, search->waiting[--search->waiting_count])->waiting = false;
    while (search->waiting[search->waiting_count] != root);
    size_t count = end - search->waiting_count;
    if (count > 1 || leads_to_itself(root))
        add_loop(search->chart, search->waiting + search->waiting_count, count);
}

static node_t *enter(search_t *search, node_t *node, node_t *parent)
{
    search->entered++;
    *mark_of(search, node) = (mark_t){search->entered, search->entered, 0, parent, true};
    search->waiting[search->waiting_count++] = node;
    return node;
}

static void lower(mark_t *mark, size_t low)
{
    mark->low = low < mark->low ? low : mark->low;
}

static void search_from(search_t *search, node_t *root)
{
    for (node_t *node = enter(search, root, NULL); node != NULL;) {
        mark_t *mark = mark_of(search, node);
        if (mark->followed < node->next_count) {
            node_t *next = node->next[mark->followed++];
            const mark_t *other = mark_of(search, next);
            if (other->waiting)
                lower(mark, other->index);
            else if (other->index == 0 && next->loop == node->loop && is_open(search, next))
                node = enter(search, next, node);
            continue;
        }
        if (mark->low == mark->index)
            take_component(search, node);
        node = mark->parent;
        if (node != NULL)
            lower(mark_of(search, node), mark->low);
    }
}

void chart_find_loops(chart_t *chart)
{
    size_t count = chart->node_count;
    chart->loops = heap_zeroed(count * sizeof(loop_t)); /* no node heads two */
    search_t search = {.chart = chart,
                       .marks = heap_zeroed(count * sizeof(mark_t)),
                       .waiting = heap_zeroed(count * sizeof(node_t *))};
    for (size_t before = SIZE_MAX; before != chart->loop_count && search.depth < DEPTH_LIMIT;
         search.depth++) {
        before = chart->loop_count;
        memset(search.marks, 0, count * sizeof(mark_t));
        for (size_t i = 0; i < count; i++)
            if (search.marks[i].index == 0 && is_open(&search, &chart->nodes[i]))
                search_from(&search, &chart->nodes[i]);
    }
    free(search.marks);
    free((void *)search.waiting);
}
