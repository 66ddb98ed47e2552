/* The frames, states and edges that all threads share. They only grow, up to a limit, and are read
 * without a lock. */
#ifndef PATHS_GRAPH_H
#define PATHS_GRAPH_H

#include <stdatomic.h>
#include <strata/callsites.h>
#include <strata/paths.h>

#pragma GCC visibility push(hidden)

/* Items of one size, each found by a pair of pointers. */
typedef struct shelf {
    char *items;
    size_t item_size;
    uint32_t limit;
    _Atomic uint32_t count;
    struct label *labels;      /* one for each item */
    _Atomic uint32_t *buckets; /* of the items' numbers */
} shelf_t;

typedef struct state {
    strata_state_t public; /* first, so that each leads to the other */
    uint32_t namesake;     /* the first state with this function, or 0 if it is this one */
    bool wildcard;         /* its first call was content with any sender or any request */
} state_t;

/* An item is on its shelf before any that refers to it. */
typedef struct graph {
    shelf_t frames, states, edges;
    atomic_bool full; /* something did not fit */
} graph_t;

extern graph_t graph;

bool graph_open(uint32_t state_limit, const strata_callsites_t *callsites);

/* The state of a call with these return addresses, the innermost first. NULL if it does not fit. */
const strata_state_t *graph_state(const strata_call_t *call, void *const *addresses, int count);

/* `from` may be NULL. NULL if the edge does not fit. */
const strata_edge_t *graph_edge(const strata_state_t *from, const strata_state_t *to);

/* Items are numbered from 1, and NULL has the number 0. */
static inline void *shelf_item(const shelf_t *shelf, uint32_t number)
{
    return shelf->items + (number - 1) * shelf->item_size;
}

static inline uint32_t shelf_number(const shelf_t *shelf, const void *item)
{
    if (item == NULL)
        return 0;
    return (uint32_t)((size_t)((const char *)item - shelf->items) / shelf->item_size) + 1;
}

static inline uint32_t hash_pair(const void *first, const void *second, int bits)
{
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    return (uint32_t)(((uintptr_t)first * 31 + (uintptr_t)second) * odd >> (64 - bits));
}

#pragma GCC visibility pop

#endif
