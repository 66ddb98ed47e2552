/* Decodes the section `stacks`. */
#include "tool/report/methods/stacks/samples.h"

#include "tool/report/analyses/ending.h"
#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>

/* Samples as they were recorded. */
typedef struct recorded {
    bool prelinked;
    sample_t items[STRATA_SAMPLES_KEPT + 1];
    bool is_end[STRATA_SAMPLES_KEPT + 1];
    size_t count;
} recorded_t;

static void sample_free(sample_t *sample)
{
    for (size_t i = 0; i < sample->count; i++) {
        free(sample->traces[i].raw);
        free(sample->traces[i].frames);
    }
    free(sample->traces);
}

static raw_frame_t read_frame(cursor_t *body, const payload_t *payload)
{
    uint64_t kind = cursor_number(body);
    strata_location_t location = cursor_location(body);
    body->failed |= kind > STRATA_FRAME_GAP;
    if (body->failed || location.object == 0 || location.object > payload->object_count)
        return (raw_frame_t){.kind = kind == STRATA_FRAME_GAP ? STRATA_FRAME_GAP
                                                              : STRATA_FRAME_UNKNOWN};
    object_t *object = &payload->objects[location.object - 1];
    const char *symbol = kind == STRATA_FRAME_PYTHON
                             ? NULL
                             : symbols_symbol(payload->symbols, object, location.offset);
    return (raw_frame_t){(strata_frame_kind_t)kind, object, location.offset, symbol};
}

static void read_trace(trace_t *trace, const trace_t *previous, cursor_t *body,
                       const payload_t *payload)
{
    trace->flags = cursor_number(body);
    trace->parent = cursor_number(body);
    trace->fork_depth = cursor_number(body);
    uint64_t shared = cursor_number(body), more = cursor_number(body);
    body->failed |= shared > previous->raw_count || more > STRATA_SAMPLE_DEPTH - shared;
    for (size_t i = 0; i < shared + more && !body->failed; i++) {
        raw_frame_t frame = i < shared ? previous->raw[i] : read_frame(body, payload);
        HEAP_PUSH(trace->raw, trace->raw_count) = frame;
    }
    trace->script = cursor_bytes(body);
}

static sample_t read_sample(cursor_t *body, const payload_t *payload)
{
    sample_t sample = {0};
    trace_t previous = {0};
    size_t frames = 0;
    for (uint64_t place; !body->failed && (place = cursor_number(body)) != 0;) {
        trace_t trace = {.place = place};
        body->failed |= place <= previous.place;
        read_trace(&trace, &previous, body, payload);
        HEAP_PUSH(sample.traces, sample.count) = previous = trace;
        frames += trace.raw_count;
        body->failed |= sample.count > STRATA_SAMPLE_THREADS || frames > STRATA_SAMPLE_FRAMES;
    }
    return sample;
}

static bool has_failed(const process_t *process)
{
    fate_t fate = ending_fate(process);
    return fate == FATE_FAILED || (fate == FATE_EXITED && process->record.code != 0);
}

static void resolve(sample_t *sample, const process_t *process, bool prelinked)
{
    const record_process_t *record = &process->record;
    symbols_t *symbols = process->payload.symbols;
    sample_classify(sample, symbols, prelinked);
    for (size_t i = 0; i < sample->count; i++) {
        trace_t *trace = &sample->traces[i];
        if (!has_failed(process))
            trace->flags &= ~(uint64_t)STRATA_THREAD_FAILED;
        bool in_call = (trace->flags & STRATA_THREAD_FAILED) != 0 && record->call[0] != '\0';
        trace_resolve(trace, symbols, in_call ? record->call : NULL);
    }
    sample_join_regions(sample, symbols);
}

static void decode_recorded(void *common, cursor_t *body, const payload_t *payload, void *context)
{
    (void)context;
    recorded_t *recorded = common;
    recorded->prelinked = cursor_number(body) != 0;
    uint64_t count = cursor_number(body);
    body->failed |= count > STRATA_SAMPLES_KEPT + 1;
    for (; !body->failed && recorded->count < count; recorded->count++) {
        recorded->is_end[recorded->count] = cursor_number(body) != 0;
        recorded->items[recorded->count] = read_sample(body, payload);
    }
}

static void free_recorded(void *common)
{
    recorded_t *recorded = common;
    for (size_t i = 0; i < recorded->count; i++)
        sample_free(&recorded->items[i]);
}

static void free_resolved(void *memo)
{
    samples_t *samples = memo;
    for (size_t i = 0; i < samples->count; i++)
        sample_free(&samples->items[i]);
}

static sample_t sample_copy(const sample_t *from)
{
    sample_t sample = {heap_copy(from->traces, from->count * sizeof(trace_t)), from->count};
    for (trace_t *trace = sample.traces; trace < sample.traces + sample.count; trace++)
        if (trace->raw != NULL)
            trace->raw = heap_copy(trace->raw, trace->raw_count * sizeof(raw_frame_t));
    return sample;
}

/* The recorded samples that count, as a set of bits. Notes where each one's threads are listed. */
static uint64_t choose(const recorded_t *recorded, const process_t *process, cursor_t *body,
                       cursor_t *threads)
{
    uint64_t chosen = 0;
    for (size_t i = 0; i < recorded->count && !body->failed; i++) {
        const sample_t *sample = &recorded->items[i];
        uint64_t count = cursor_number(body);
        threads[i] = *body;
        body->failed |= count > STRATA_SAMPLE_THREADS;
        for (uint64_t k = 0; k < count && !body->failed; k++)
            cursor_number(body);
        threads[i].left -= body->left;
        /* A process whose handler recovered has not ended. */
        bool stale = cursor_number(body) == 0 ||
                     (recorded->is_end[i] && process->record.state <= RECORD_RUNNING);
        if (stale || sample->count == 0)
            continue;
        body->failed |= sample->traces[sample->count - 1].place > count;
        if (body->failed)
            break;
        /* What was asked for before a failure is of another time. */
        if (recorded->is_end[i] && has_failed(process))
            chosen = 0;
        chosen |= 1U << i;
    }
    return chosen;
}

static samples_t *resolved_for(const recorded_t *recorded, uint64_t chosen,
                               const process_t *process)
{
    static const memo_kind_t kind = {sizeof(samples_t), free_resolved};
    const uint64_t key[] = {chosen, has_failed(process), (uintptr_t)process->record.call};
    bool added;
    commons_t *commons = process->payload.commons;
    samples_t *samples = commons_memo(commons, &kind, recorded, key, sizeof(key), &added);
    for (size_t i = 0; added && i < recorded->count; i++) {
        if ((chosen >> i & 1) == 0)
            continue;
        sample_t *sample = &samples->items[samples->count++];
        *sample = sample_copy(&recorded->items[i]);
        resolve(sample, process, recorded->prelinked);
        for (size_t k = 0; k < sample->count; k++)
            commons->weight += sample->traces[k].raw_count + sample->traces[k].count;
    }
    return samples;
}

static void number_threads(sample_t *sample, cursor_t threads)
{
    uint64_t place = 0;
    for (trace_t *trace = sample->traces; trace < sample->traces + sample->count; trace++)
        for (; place < trace->place; place++)
            trace->thread = cursor_number(&threads);
}

samples_t samples_read(const process_t *process)
{
    static const common_kind_t kind = {sizeof(recorded_t), decode_recorded, free_recorded};
    cursor_t sections = payload_sections(&process->payload);
    section_t section;
    if (process->payload.symbols == NULL || !cursor_section(&sections, "stacks", &section))
        return (samples_t){0};
    const recorded_t *recorded = section.version == STRATA_SAMPLES_VERSION
                                     ? payload_common(&process->payload, &section, &kind, NULL)
                                     : NULL;
    cursor_t threads[STRATA_SAMPLES_KEPT + 1];
    uint64_t chosen = recorded != NULL ? choose(recorded, process, &section.body, threads) : 0;
    if (chosen == 0)
        return (samples_t){.section = section};

    samples_t *resolved = resolved_for(recorded, chosen, process);
    const cursor_t *first = &threads[__builtin_ctzll(chosen)];
    resolved->steady = true;
    for (size_t i = 0, next = 0; i < recorded->count; i++) {
        if ((chosen >> i & 1) == 0)
            continue;
        number_threads(&resolved->items[next++], threads[i]);
        resolved->steady &=
            threads[i].left == first->left && memcmp(threads[i].at, first->at, first->left) == 0;
    }
    resolved->section = section;
    resolved->memo = resolved;
    return *resolved;
}

const sample_t *samples_latest(const samples_t *samples)
{
    for (size_t i = samples->count; i-- > 0;) {
        const sample_t *sample = &samples->items[i];
        for (const trace_t *trace = sample->traces; trace < sample->traces + sample->count; trace++)
            if ((trace->flags & STRATA_THREAD_FAILED) != 0 ||
                ((trace->flags & STRATA_THREAD_MAIN) != 0 && trace->raw_count > 0))
                return sample;
    }
    return samples->count > 0 ? &samples->items[samples->count - 1] : NULL;
}

const trace_t *sample_trace(const sample_t *sample, uint64_t thread)
{
    for (size_t i = 0; i < sample->count; i++)
        if (sample->traces[i].thread == thread)
            return &sample->traces[i];
    return NULL;
}
