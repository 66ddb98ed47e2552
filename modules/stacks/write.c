/* Encodes a sample. Another may be taken in its place meanwhile, so no index is trusted.
 */
#include "sample.h"

#include <sys/param.h>

typedef struct frames {
    const frame_t *items;
    size_t count;
} frames_t;

static frames_t frames_of(const sample_t *sample, const thread_t *thread)
{
    size_t first = MIN(thread->first, STRATA_SAMPLE_FRAMES), depth = thread->depth;
    return (frames_t){&sample->frames[first], MIN(depth, STRATA_SAMPLE_FRAMES - first)};
}

/* Names the thread that started a worker's region, and how many of its frames lead there. */
static void write_fork(const sample_t *sample, uintptr_t fork, strata_record_t *record)
{
    uint64_t parent = 0, depth = 0;
    for (size_t t = 0; fork != 0 && t < sample->thread_count; t++) {
        frames_t frames = frames_of(sample, &sample->threads[t]);
        for (size_t i = 1; i < frames.count; i++) {
            if (frames.items[i].kind == STRATA_FRAME_OPENMP && frames.items[i].sp <= fork &&
                fork < frames.items[i - 1].sp) {
                parent = t + 1;
                depth = i;
            }
        }
    }
    strata_record_number(record, parent);
    strata_record_number(record, depth);
}

static void write_frames(frames_t frames, frames_t previous, strata_record_t *record)
{
    size_t shared = 0;
    while (shared < MIN(frames.count, previous.count) &&
           frames.items[shared].kind == previous.items[shared].kind &&
           frames.items[shared].object == previous.items[shared].object &&
           frames.items[shared].offset == previous.items[shared].offset)
        shared++;
    strata_record_number(record, shared);
    strata_record_number(record, frames.count - shared);
    for (const frame_t *frame = frames.items + shared; frame < frames.items + frames.count;
         frame++) {
        strata_record_number(record, frame->kind);
        strata_record_location(record, (strata_location_t){frame->object, frame->offset});
    }
}

void sample_write(const sample_t *sample, strata_record_t *record)
{
    frames_t previous = {0};
    for (size_t i = 0; i < sample->thread_count; i++) {
        thread_t thread = sample->threads[i];
        if (!thread.is_saved || thread.facts.thread == 0)
            continue;
        frames_t frames = frames_of(sample, &thread);
        strata_record_number(record, i + 1);
        strata_record_number(record, thread.flags);
        write_fork(sample, thread.fork, record);
        write_frames(frames, previous, record);
        strata_record_string(record, sample->text + thread.script % SAMPLE_TEXT);
        previous = frames;
    }
    strata_record_number(record, 0);
}

void sample_write_threads(const sample_t *sample, strata_record_t *record)
{
    uint32_t count = sample->thread_count;
    while (count > 0 && !sample->threads[count - 1].is_saved)
        count--;
    strata_record_number(record, count);
    for (uint32_t i = 0; i < count; i++) {
        const thread_t *thread = &sample->threads[i];
        strata_record_number(record, thread->is_saved ? (uint64_t)thread->facts.thread : 0);
    }
}
