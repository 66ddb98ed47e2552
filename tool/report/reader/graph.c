/* Decodes the section "paths", which docs/paths.md describes. */
#include "tool/report/reader/graph.h"

#include "tool/report/analyses/spread.h"
#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <strata/hash.h>
#include <string.h>

enum {
    FLAG_POLLS = 1,
    FLAG_COLLECTIVE = 2,
    FLAG_WILDCARD = 4,
    OUTWARD_LIMIT = 32, /* frames to search for one that is not from a system header */
};

static uint64_t mix_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = strata_mix(hash, ((const unsigned char *)bytes)[i]);
    return hash;
}

/* Copies of a binary on the disks of several nodes may differ in their folder and their time. */
static uint64_t object_identity(const object_t *object)
{
    if (object->build_id_size > 0)
        return mix_bytes(0, object->build_id, object->build_id_size);
    size_t name = object->path_size;
    while (name > 0 && object->path[name - 1] != '/')
        name--;
    return mix_bytes(object->size, object->path + name, object->path_size - name);
}

/* A number that must not be above `limit`. */
static uint32_t bounded(cursor_t *cursor, size_t limit)
{
    uint64_t number = cursor_number(cursor);
    cursor->failed |= number > limit || number > UINT32_MAX;
    return cursor->failed ? 0 : (uint32_t)number;
}

static void read_frames(graph_t *graph, cursor_t *body, const payload_t *payload)
{
    uint64_t *objects = heap_zeroed((payload->object_count + 1) * sizeof(*objects));
    for (size_t i = 0; i < payload->object_count; i++)
        objects[i + 1] = object_identity(&payload->objects[i]);
    for (uint32_t number = 1, count = bounded(body, body->left); number <= count; number++) {
        graph_frame_t frame = {.caller = number - bounded(body, number)};
        frame.location = cursor_location(body);
        body->failed |= frame.caller == number;
        if (body->failed)
            break;
        uint32_t object = frame.location.object;
        frame.identity = frame.caller != 0 ? graph->frames[frame.caller - 1].identity : 0;
        frame.identity =
            strata_mix(frame.identity, objects[object <= payload->object_count ? object : 0]);
        frame.identity = strata_mix(frame.identity, frame.location.offset);
        HEAP_PUSH(graph->frames, graph->frame_count) = frame;
    }
    free(objects);
}

static const place_t *innermost_place(const graph_t *graph, const graph_state_t *state,
                                      const payload_t *payload, pool_t *pool)
{
    const place_t *first = NULL;
    const char *call = state->call;
    for (uint32_t number = state->frame, steps = 0; number != 0 && steps < OUTWARD_LIMIT; steps++) {
        const graph_frame_t *frame = &graph->frames[number - 1];
        /* Beyond Python's binding there is only its interpreter. */
        uint32_t object = frame->location.object;
        if (object - 1 < payload->object_count && !payload->objects[object - 1].application)
            break;
        const place_t *place = payload_place(payload, frame->location, call);
        if (place != NULL && place->application)
            return place;
        first = first != NULL ? first : place;
        call = pool_text(pool, "");
        number = frame->caller;
    }
    return first;
}

static void read_states(graph_t *graph, cursor_t *body, const payload_t *payload, pool_t *pool)
{
    for (uint32_t i = 0, count = bounded(body, body->left); i < count; i++) {
        uint32_t namesake = bounded(body, i);
        graph_state_t state = {.call = namesake != 0 ? graph->states[namesake - 1].call
                                                     : cursor_text(body, pool)};
        uint64_t flags = cursor_number(body);
        state.frame = bounded(body, graph->frame_count);
        if (body->failed)
            break;
        state.polls = flags & FLAG_POLLS;
        state.collective = flags & FLAG_COLLECTIVE;
        state.wildcard = flags & FLAG_WILDCARD;
        state.identity = mix_bytes(state.frame != 0 ? graph->frames[state.frame - 1].identity : 0,
                                   state.call, strnlen(state.call, 64));
        state.where = innermost_place(graph, &state, payload, pool);
        HEAP_PUSH(graph->states, graph->state_count) = state;
    }
}

static void read_edges(graph_t *graph, cursor_t *body)
{
    for (uint32_t i = 0, count = bounded(body, body->left); i < count && !body->failed; i++) {
        graph_edge_t edge = {.from = bounded(body, graph->state_count)};
        edge.to = bounded(body, graph->state_count);
        body->failed |= edge.to == 0;
        HEAP_PUSH(graph->edges, graph->edge_count) = edge;
    }
}

static graph_thread_t read_thread(graph_t *graph, cursor_t *body)
{
    graph_thread_t thread = {.state = bounded(body, graph->state_count)};
    thread.stance = (graph_stance_t)bounded(body, GRAPH_SENDING);
    for (graph_pass_t pass; (pass.edge = bounded(body, graph->edge_count)) != 0;) {
        pass.count = cursor_number(body);
        pass.age = cursor_number(body);
        graph_edge_t *edge = &graph->edges[pass.edge - 1];
        edge->count = spread_sum(edge->count, pass.count);
        HEAP_PUSH(thread.passes, thread.pass_count) = pass;
    }
    return thread;
}

/* The newest comes first in the section. */
static void read_threads(graph_t *graph, cursor_t *body)
{
    while (body->left > 0 && !body->failed) {
        graph_thread_t thread = read_thread(graph, body);
        HEAP_PUSH(graph->threads, graph->thread_count) = thread;
    }
    for (size_t i = 0, k = graph->thread_count; i + 1 < k--; i++) {
        graph_thread_t thread = graph->threads[i];
        graph->threads[i] = graph->threads[k];
        graph->threads[k] = thread;
    }
}

/* A graph with no threads and no counts. */
static void decode_shape(void *shape, cursor_t *body, const payload_t *payload, void *pool)
{
    graph_t *graph = shape;
    graph->full = cursor_number(body) != 0;
    read_frames(graph, body, payload);
    read_states(graph, body, payload, pool);
    read_edges(graph, body);
}

static void free_shape(void *shape)
{
    graph_t *graph = shape;
    free(graph->frames);
    free(graph->states);
    free(graph->edges);
}

bool graph_read(graph_t *graph, const process_t *process, gaps_t *gaps, pool_t *pool)
{
    static const common_kind_t kind = {sizeof(graph_t), decode_shape, free_shape};
    *graph = (graph_t){0};
    cursor_t sections = payload_sections(&process->payload);
    section_t section;
    if (!cursor_section(&sections, "paths", &section) ||
        !gaps_check_version(gaps, process->rank, &section, 1, pool))
        return false;

    cursor_t *body = &section.body;
    const graph_t *shape = payload_common(&process->payload, &section, &kind, pool);
    if (shape == NULL)
        return false;
    *graph = *shape;
    graph->shape = shape;
    graph->edges = heap_resize(NULL, (shape->edge_count + 1) * sizeof(graph_edge_t));
    for (size_t i = 0; i < shape->edge_count; i++)
        graph->edges[i] = shape->edges[i];
    read_threads(graph, body);
    if (body->failed) {
        gaps_add(gaps, process->rank, "hold a state graph that makes no sense");
        graph_free(graph);
        return false;
    }
    if (graph->full)
        gaps_add(gaps, process->rank,
                 "lack some call paths, since the state graph was full: raise paths.states");
    return true;
}

void graph_free(graph_t *graph)
{
    for (size_t i = 0; i < graph->thread_count; i++)
        free(graph->threads[i].passes);
    free(graph->threads);
    free(graph->edges);
    *graph = (graph_t){0};
}
