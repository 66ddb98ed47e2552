/* Reads a process's section `scale`, with the graph whose states it names. */
#include "record/launch.h"
#include "tool/report/base/heap.h"
#include "tool/report/methods/scale/census.h"
#include "tool/report/reader/graph.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    ROW_PATH = 1,
    ROW_BLOCK,
};

/* Several rows may be of one feature: those of threads, and of a block before and after a poll. */
typedef struct sum {
    feature_t *feature;
    double count, messages, bytes;
} sum_t;

typedef struct reading {
    census_t *census;
    cursor_t body;
    graph_t graph;
    double *calls;    /* of each state */
    uint64_t *builds; /* the identity of each object */
    size_t build_count;
    map_t sums;
} reading_t;

static uint32_t small_number(cursor_t *body)
{
    uint64_t number = cursor_number(body);
    return (uint32_t)MIN(number, UINT32_MAX);
}

static controls_t read_controls(cursor_t *body, const process_t *process)
{
    controls_t controls = {.ranks = (uint32_t)process->record.size};
    controls.size_count = small_number(body);
    body->failed |= controls.size_count > SIZE_LIMIT;
    for (uint32_t i = 0; !body->failed && i < controls.size_count; i++)
        body->failed |= (controls.sizes[i] = cursor_number(body)) == 0;
    controls.grid.axes = small_number(body);
    body->failed |= controls.grid.axes > AXIS_LIMIT;
    double ranks = 1;
    for (uint32_t i = 0; !body->failed && i < controls.grid.axes; i++)
        ranks *= controls.grid.extents[i] = small_number(body);
    if (ranks != controls.ranks)
        controls.grid = (grid_t){0};
    return controls;
}

static void read_builds(reading_t *reading, const process_t *process, pool_t *pool)
{
    const payload_t *payload = &process->payload;
    reading->build_count = payload->object_count;
    reading->builds = heap_zeroed(payload->object_count * sizeof(uint64_t));
    for (size_t i = 0; i < payload->object_count; i++) {
        const object_t *object = &payload->objects[i];
        const uint64_t stamp[] = {object->size, object->modified};
        build_t build = {.object = *object};
        build.identity = object->build_id_size > 0
                             ? launch_hash(0, object->build_id, object->build_id_size)
                             : launch_hash(1, stamp, sizeof(stamp));
        build.is_program =
            pool_bytes(pool, object->path, object->path_size) == process->record.program;
        reading->builds[i] = build.identity;
        if (object->application)
            census_note_build(reading->census, &build);
    }
}

static uint64_t build_of(const reading_t *reading, strata_location_t location)
{
    return location.object - 1 < reading->build_count ? reading->builds[location.object - 1] : 0;
}

static uint64_t frame_identity(const graph_t *graph, uint32_t number)
{
    return number - 1 < graph->frame_count ? graph->frames[number - 1].identity : 0;
}

static void read_graph(reading_t *reading)
{
    const graph_t *graph = &reading->graph;
    for (size_t i = 0; i < graph->frame_count; i++) {
        const graph_frame_t *frame = &graph->frames[i];
        census_note_caller(reading->census,
                           &(caller_t){frame->identity, frame_identity(graph, frame->caller),
                                       build_of(reading, frame->location), frame->location.offset});
    }
    reading->calls = heap_zeroed(graph->state_count * sizeof(double));
    for (size_t i = 0; i < graph->edge_count; i++) {
        const graph_edge_t *edge = &graph->edges[i];
        if (edge->to == 0 || edge->to > graph->state_count || edge->from > graph->state_count)
            continue;
        reading->calls[edge->to - 1] += (double)edge->count;
        if (edge->from != 0 && edge->from != edge->to)
            census_note_succession(reading->census,
                                   (succession_t){graph->states[edge->from - 1].identity,
                                                  graph->states[edge->to - 1].identity});
    }
}

static void add_row(reading_t *reading, const feature_t *feature, sum_t row)
{
    if (reading->body.failed || row.count == 0)
        return;
    sum_t *sum = map_get(&reading->sums, &feature->identity, sizeof(uint64_t), sizeof(*sum), NULL);
    *sum = (sum_t){census_note_feature(reading->census, feature), sum->count + row.count,
                   sum->messages + row.messages, sum->bytes + row.bytes};
}

static void read_path(reading_t *reading)
{
    cursor_t *body = &reading->body;
    uint64_t number = cursor_number(body);
    feature_t feature = {.first = small_number(body)};
    uint64_t part = cursor_number(body);
    feature.part = part < PART_BLOCK ? (part_t)part : PART_LOCAL;
    feature.flags = small_number(body) & (FEATURE_TIMED | FEATURE_SCATTERED);
    sum_t row = {.messages = (double)cursor_number(body)};
    row.bytes = (double)cursor_number(body);
    for (uint32_t distance; (distance = small_number(body)) != 0;)
        feature_note_distance(&feature, distance);
    if (number == 0 || number > reading->graph.state_count)
        return;
    const graph_state_t *state = &reading->graph.states[number - 1];
    feature.identity = state->identity;
    feature.call = state->call;
    feature.where = state->where;
    feature.frame = frame_identity(&reading->graph, state->frame);
    feature.flags |=
        (state->polls ? FEATURE_POLLS : 0U) | (state->wildcard ? FEATURE_WILDCARD : 0U);
    row.count = reading->calls[number - 1];
    add_row(reading, &feature, row);
}

static void read_block(reading_t *reading)
{
    strata_location_t location = cursor_location(&reading->body);
    feature_t feature = {.part = PART_BLOCK, .offset = location.offset};
    feature.first = small_number(&reading->body);
    feature.flags = cursor_number(&reading->body) != 0 ? FEATURE_TIMED : 0;
    sum_t row = {.count = (double)cursor_number(&reading->body)};
    feature.build = build_of(reading, location);
    feature.identity = launch_hash(feature.build, &feature.offset, sizeof(feature.offset));
    add_row(reading, &feature, row);
}

static uint64_t whole(double value)
{
    return (uint64_t)MIN(value + 0.5, (double)LEVEL_CEILING);
}

static void read_rows(reading_t *reading, uint32_t rank)
{
    while (reading->body.left > 0 && !reading->body.failed) {
        uint64_t tag = cursor_number(&reading->body);
        if (tag == ROW_PATH)
            read_path(reading);
        else if (tag == ROW_BLOCK)
            read_block(reading);
        else
            reading->body.failed = true;
    }
    for (size_t i = 0; i < reading->sums.count && !reading->body.failed; i++) {
        const sum_t *sum = map_at(&reading->sums, i);
        levels_add(&sum->feature->values[QUANTITY_COUNT], whole(sum->count), rank);
        if (sum->messages > 0)
            levels_add(&sum->feature->values[QUANTITY_SIZE],
                       whole(sum->bytes * SIZE_STEPS / sum->messages), rank);
    }
}

/* Of several instances, the one nearest the program is read. */
void census_add(census_t *census, const process_t *process, gaps_t *gaps, pool_t *pool)
{
    cursor_t sections = payload_sections(&process->payload);
    section_t section;
    reading_t reading = {.census = census};
    if (process->rank >= process->record.size || process->record.size > INT32_MAX ||
        !cursor_section(&sections, "scale", &section) ||
        !gaps_check_version(gaps, process->rank, &section, 1, pool) ||
        !graph_read(&reading.graph, process, gaps, pool))
        return;
    reading.body = section.body;
    controls_t controls = read_controls(&reading.body, process);
    read_builds(&reading, process, pool);
    read_graph(&reading);
    read_rows(&reading, process->rank);
    if (reading.body.failed) {
        gaps_add(gaps, process->rank, "hold 'scale' data that makes no sense");
    } else {
        census_note_controls(census, &controls);
        ranks_add(&census->ranks, process->rank);
        census->symbols = process->payload.symbols;
    }
    map_free(&reading.sums);
    free(reading.builds);
    free(reading.calls);
    graph_free(&reading.graph);
}
