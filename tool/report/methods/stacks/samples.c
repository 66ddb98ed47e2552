/* Decodes the section `stacks`. */
#include "tool/report/methods/stacks/samples.h"

#include "tool/report/analyses/ending.h"
#include "tool/report/base/heap.h"

#include <stdlib.h>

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
    for (uint64_t thread; !body->failed && (thread = cursor_number(body)) != 0;) {
        trace_t trace = {.thread = thread};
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

samples_t samples_read(const process_t *process)
{
    samples_t samples = {0};
    cursor_t sections = payload_sections(&process->payload);
    section_t section;
    if (process->payload.symbols == NULL || !cursor_section(&sections, "stacks", &section))
        return samples;
    samples.section = section;
    if (section.version != STRATA_SAMPLES_VERSION)
        return samples;
    cursor_t *body = &samples.section.body;
    bool prelinked = cursor_number(body) != 0;
    for (size_t i = 0; !body->failed && body->left > 0; i++) {
        /* A process whose handler recovered has not ended. */
        bool is_end = cursor_number(body) != 0;
        bool stale = is_end && process->record.state <= RECORD_RUNNING;
        sample_t sample = read_sample(body, &process->payload);
        stale |= cursor_number(body) == 0;
        body->failed |= i > STRATA_SAMPLES_KEPT;
        if (stale || body->failed || sample.count == 0) {
            sample_free(&sample);
            continue;
        }
        /* What was asked for before a failure is of another time. */
        if (is_end && has_failed(process))
            samples_free(&samples);
        resolve(&sample, process, prelinked);
        samples.items[samples.count++] = sample;
    }
    return samples;
}

void samples_free(samples_t *samples)
{
    for (size_t i = 0; i < samples->count; i++)
        sample_free(&samples->items[i]);
    samples->count = 0;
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
