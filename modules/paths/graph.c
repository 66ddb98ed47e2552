/* Finds or adds frames, states and edges. */
#include "graph.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    BUCKET_BITS = 12,
    FRAMES_PER_STATE = 8,
    EDGES_PER_STATE = 4,
};

typedef struct label {
    const void *first, *second;
    uint32_t next; /* in its bucket */
} label_t;

graph_t graph;
static const strata_callsites_t *sites;
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

/* Pages that are never written cost no memory. */
static bool shelf_open(shelf_t *shelf, size_t item_size, uint32_t limit)
{
    shelf->items = calloc(limit, item_size);
    shelf->item_size = item_size;
    shelf->limit = limit;
    shelf->labels = calloc(limit, sizeof(label_t));
    shelf->buckets = calloc(1 << BUCKET_BITS, sizeof(*shelf->buckets));
    return shelf->items != NULL && shelf->labels != NULL && shelf->buckets != NULL;
}

bool graph_open(uint32_t state_limit, const strata_callsites_t *callsites)
{
    sites = callsites;
    return shelf_open(&graph.frames, sizeof(strata_path_frame_t), FRAMES_PER_STATE * state_limit) &&
           shelf_open(&graph.states, sizeof(state_t), state_limit) &&
           shelf_open(&graph.edges, sizeof(strata_edge_t), EDGES_PER_STATE * state_limit);
}

static void *shelf_find(const shelf_t *shelf, const void *first, const void *second)
{
    uint32_t number = shelf->buckets[hash_pair(first, second, BUCKET_BITS)];
    for (const label_t *label; number != 0; number = label->next) {
        label = &shelf->labels[number - 1];
        if (label->first == first && label->second == second)
            return shelf_item(shelf, number);
    }
    return NULL;
}

/* Copies `item`, unless another thread was faster. `number`, if any, is a member of it. */
static STRATA_COLD void *shelf_add(shelf_t *shelf, const void *first, const void *second,
                                   const void *item, uint32_t *number)
{
    pthread_mutex_lock(&adding);
    void *found = shelf_find(shelf, first, second);
    uint32_t count = shelf->count;
    if (found == NULL && count < shelf->limit) {
        _Atomic uint32_t *bucket = &shelf->buckets[hash_pair(first, second, BUCKET_BITS)];
        if (number != NULL)
            *number = count + 1;
        found = memcpy(shelf_item(shelf, count + 1), item, shelf->item_size);
        shelf->labels[count] = (label_t){first, second, *bucket};
        shelf->count = count + 1;
        *bucket = count + 1;
    }
    pthread_mutex_unlock(&adding);
    if (found == NULL)
        graph.full = true;
    return found;
}

/* False if the path does not fit. Only the application's frames are part of it. */
static bool find_path(void *const *addresses, int count, const strata_path_frame_t **path)
{
    const strata_path_frame_t *caller = NULL;
    while (count-- > 0) {
        const strata_path_frame_t *frame = shelf_find(&graph.frames, caller, addresses[count]);
        if (frame == NULL) {
            const strata_site_t *site = sites->at(addresses[count]);
            if (site == NULL)
                continue;
            frame = shelf_add(&graph.frames, caller, addresses[count],
                              &(strata_path_frame_t){caller, site->location}, NULL);
        }
        if (frame == NULL)
            return false;
        caller = frame;
    }
    *path = caller;
    return true;
}

static uint32_t first_state_of(const strata_signature_t *function)
{
    for (uint32_t number = 1, count = graph.states.count; number <= count; number++)
        if (((const strata_state_t *)shelf_item(&graph.states, number))->function == function)
            return number;
    return 0;
}

static bool is_wildcard(const strata_call_t *call)
{
    const strata_argument_t *source = strata_call_argument(call, STRATA_ROLE_RECEIVE_PEER);
    return (call->function->traits & STRATA_TRAIT_ANY) ||
           (source != NULL && *source == MPI_ANY_SOURCE);
}

const strata_state_t *graph_state(const strata_call_t *call, void *const *addresses, int count)
{
    const strata_path_frame_t *path;
    if (!find_path(addresses, count, &path))
        return NULL;
    const strata_state_t *known = shelf_find(&graph.states, path, call->function);
    if (known != NULL)
        return known;
    state_t state = {.public = {.function = call->function, .path = path},
                     .namesake = graph.full ? 0 : first_state_of(call->function),
                     .wildcard = is_wildcard(call)};
    if (path != NULL)
        state.public.site = path->location;
    return shelf_add(&graph.states, path, call->function, &state, &state.public.number);
}

const strata_edge_t *graph_edge(const strata_state_t *from, const strata_state_t *to)
{
    const strata_edge_t *known = shelf_find(&graph.edges, from, to);
    strata_edge_t edge = {from, to, 0};
    return known != NULL ? known : shelf_add(&graph.edges, from, to, &edge, &edge.number);
}
