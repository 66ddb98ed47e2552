/* Opens gates until none is left to open, and finds knots by Kosaraju's two searches. All of it is
 * linear and without recursion, since a chain of waits may be a million long. */
#include "tool/report/methods/hang/gates.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>

uint32_t gates_add(gates_t *gates, bool all, bool open)
{
    HEAP_PUSH(gates->items, gates->count) = (gate_t){.all = all, .open = open, .knot = GATE_NONE};
    return (uint32_t)gates->count - 1;
}

void gates_link(gates_t *gates, uint32_t from, uint32_t to, bool weak)
{
    HEAP_PUSH(gates->edges, gates->edge_count) = (gate_edge_t){from, to, weak};
    gates->items[to].awaited = true;
}

static uint32_t *numbers(size_t count)
{
    return heap_zeroed((count + 2) * sizeof(uint32_t));
}

static gate_index_t index_edges(const gates_t *gates, bool by_origin)
{
    gate_index_t index = {numbers(gates->count), numbers(gates->edge_count)};
    for (size_t i = 0; i < gates->edge_count; i++)
        index.starts[(by_origin ? gates->edges[i].from : gates->edges[i].to) + 2]++;
    for (size_t i = 0; i < gates->count; i++)
        index.starts[i + 2] += index.starts[i + 1];
    for (uint32_t i = 0; i < gates->edge_count; i++)
        index.order[index.starts[(by_origin ? gates->edges[i].from : gates->edges[i].to) + 1]++] =
            i;
    return index;
}

static gate_walk_t walk_of(const gates_t *gates, gate_index_t index, uint32_t gate)
{
    return (gate_walk_t){gates->edges, index.order + index.starts[gate],
                         index.order + index.starts[gate + 1]};
}

gate_walk_t gates_leaving(const gates_t *gates, uint32_t gate)
{
    return walk_of(gates, gates->out, gate);
}

gate_walk_t gates_entering(const gates_t *gates, uint32_t gate)
{
    return walk_of(gates, gates->in, gate);
}

static void open_all(gates_t *gates)
{
    uint32_t *closed = numbers(gates->count), *queue = numbers(gates->count);
    size_t queued = 0;
    for (size_t i = 0; i < gates->edge_count; i++)
        closed[gates->edges[i].from] += !gates->edges[i].weak;
    for (uint32_t i = 0; i < gates->count; i++) {
        gates->items[i].open |= gates->items[i].all && closed[i] == 0;
        if (gates->items[i].open)
            queue[queued++] = i;
    }
    while (queued > 0) {
        gate_walk_t walk = gates_entering(gates, queue[--queued]);
        for (const gate_edge_t *edge; (edge = gates_next(&walk)) != NULL;) {
            gate_t *waiter = &gates->items[edge->from];
            if (edge->weak || waiter->open || (--closed[edge->from] > 0 && waiter->all))
                continue;
            waiter->open = true;
            queue[queued++] = edge->from;
        }
    }
    free(closed);
    free(queue);
}

static bool holds(const gates_t *gates, const gate_edge_t *edge)
{
    return !edge->weak && !gates->items[edge->from].open && !gates->items[edge->to].open;
}

/* The closed gates, in the order in which a depth-first search is done with them. */
static size_t order_by_finish(const gates_t *gates, uint32_t *finished)
{
    uint32_t *stack = numbers(gates->count), *taken = numbers(gates->count); /* edges, plus one */
    size_t count = 0;
    for (uint32_t root = 0; root < gates->count; root++) {
        size_t depth = 0;
        if (!gates->items[root].open && taken[root] == 0)
            taken[stack[depth++] = root] = 1;
        while (depth > 0) {
            uint32_t gate = stack[depth - 1];
            gate_walk_t walk = gates_leaving(gates, gate);
            walk.at += taken[gate]++ - 1;
            const gate_edge_t *edge = gates_next(&walk);
            if (edge == NULL)
                finished[count++] = stack[--depth];
            else if (holds(gates, edge) && taken[edge->to] == 0)
                taken[stack[depth++] = edge->to] = 1;
        }
    }
    free(stack);
    free(taken);
    return count;
}

static void find_components(gates_t *gates)
{
    uint32_t *finished = numbers(gates->count), *stack = numbers(gates->count);
    for (size_t i = order_by_finish(gates, finished); i-- > 0;) {
        uint32_t root = finished[i];
        size_t depth = 0;
        if (gates->items[root].knot == GATE_NONE)
            gates->items[stack[depth++] = root].knot = root;
        while (depth > 0) {
            gate_walk_t walk = gates_entering(gates, stack[--depth]);
            for (const gate_edge_t *edge; (edge = gates_next(&walk)) != NULL;)
                if (holds(gates, edge) && gates->items[edge->from].knot == GATE_NONE)
                    gates->items[stack[depth++] = edge->from].knot = root;
        }
    }
    free(finished);
    free(stack);
}

static void keep_knots(gates_t *gates)
{
    bool *waits_elsewhere = heap_zeroed(gates->count + 1);
    for (size_t i = 0; i < gates->edge_count; i++) {
        const gate_edge_t *edge = &gates->edges[i];
        if (holds(gates, edge) && gates->items[edge->from].knot != gates->items[edge->to].knot)
            waits_elsewhere[gates->items[edge->from].knot] = true;
    }
    for (size_t i = 0; i < gates->count; i++)
        if (gates->items[i].knot != GATE_NONE && waits_elsewhere[gates->items[i].knot])
            gates->items[i].knot = GATE_NONE;
    free(waits_elsewhere);
}

void gates_solve(gates_t *gates)
{
    gates->out = index_edges(gates, true);
    gates->in = index_edges(gates, false);
    open_all(gates);
    find_components(gates);
    keep_knots(gates);
}

void gates_mark_waiters(const gates_t *gates, bool *marks)
{
    uint32_t *stack = numbers(gates->count);
    size_t depth = 0;
    for (uint32_t i = 0; i < gates->count; i++)
        if (marks[i])
            stack[depth++] = i;
    while (depth > 0) {
        gate_walk_t walk = gates_entering(gates, stack[--depth]);
        for (const gate_edge_t *edge; (edge = gates_next(&walk)) != NULL;) {
            if (!marks[edge->from])
                stack[depth++] = edge->from;
            marks[edge->from] = true;
        }
    }
    free(stack);
}

void gates_free(gates_t *gates)
{
    free(gates->items);
    free(gates->edges);
    free(gates->out.starts);
    free(gates->out.order);
    free(gates->in.starts);
    free(gates->in.order);
}
