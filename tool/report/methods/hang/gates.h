/* A wait-for graph with AND and OR nodes, which knows nothing of MPI. */
#ifndef TOOL_REPORT_METHODS_HANG_GATES_H
#define TOOL_REPORT_METHODS_HANG_GATES_H

#include <strata/base.h>

#define GATE_NONE UINT32_MAX

typedef struct gate {
    bool all;      /* it opens when all that it waits for have; else when any has */
    bool open;     /* from the start, or after gates_solve in the end */
    bool awaited;  /* some edge leads to it */
    bool wildcard; /* for the caller: it stands for any of a group */
    uint32_t knot; /* the gate that stands for its knot, or GATE_NONE */
} gate_t;

/* A weak edge is shown, and holds nothing up. */
typedef struct gate_edge {
    uint32_t from, to;
    bool weak;
} gate_edge_t;

/* The edges of the gate G are those from `order[starts[G]]` up to `order[starts[G + 1]]`. */
typedef struct gate_index {
    uint32_t *starts, *order;
} gate_index_t;

/* All zero is empty. */
typedef struct gates {
    gate_t *items;
    size_t count;
    gate_edge_t *edges;
    size_t edge_count;

    gate_index_t out, in; /* after gates_solve */
} gates_t;

/* An OR gate with no strong edge never opens, and an AND gate with none is open. */
uint32_t gates_add(gates_t *gates, bool all, bool open);
void gates_link(gates_t *gates, uint32_t from, uint32_t to, bool weak);

/* Opens all that can open. Among the rest it finds the knots: the strongly connected sets that wait
 * for no other closed gate. A gate that never opens by itself is a knot of one. */
void gates_solve(gates_t *gates);

/* Marks those from which some marked gate can be reached, by edges of either kind. */
void gates_mark_waiters(const gates_t *gates, bool *marks);

void gates_free(gates_t *gates);

/* For the edges of one gate: `for (const gate_edge_t *edge; (edge = gates_next(&walk)) != NULL;)`
 */
typedef struct gate_walk {
    const gate_edge_t *edges;
    const uint32_t *at, *end;
} gate_walk_t;

gate_walk_t gates_leaving(const gates_t *gates, uint32_t gate);
gate_walk_t gates_entering(const gates_t *gates, uint32_t gate);

static inline const gate_edge_t *gates_next(gate_walk_t *walk)
{
    return walk->at < walk->end ? &walk->edges[*walk->at++] : NULL;
}

#endif
