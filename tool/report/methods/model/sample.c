/* Keeps the models of a bounded number of ranks. */
#include "tool/report/methods/model/sample.h"

#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>

enum {
    BY_CHANCE = 128,
    BY_EACH_OTHER_REASON = 16,
    ROOM = 2 * (BY_CHANCE + (REASONS - 1) * BY_EACH_OTHER_REASON),
};

/* What the edge took beyond the pace of its best window. Its first visit may be warm-up. */
static double surprise_of(const series_t *series)
{
    const timing_t *all = &series->all.gap;
    double pace = INFINITY, first = all->visit == 1 ? all->most : 0;
    for (const cell_t *cell = series->cells; cell < series->cells + series->cell_count; cell++)
        pace = fmin(pace, cell->gap.sum / cell->gap.count);
    double peak = all->most - all->sum / all->count;
    return fmax(all->sum - 2 * pace * all->count, peak) - first;
}

static kept_t claims_of(subject_t *subject)
{
    const track_t *track = subject->main;
    kept_t kept = {.subject = subject};
    kept.claims[REASON_CHANCE] =
        subject->rank == 0 ? INFINITY : (double)model_mix(0, subject->rank);
    kept.claims[REASON_OWN_TIME] = track->own;
    kept.claims[REASON_LOST_TIME] = track->lost;
    kept.claims[REASON_THREADS] = track->others;
    if (!track->position.inside && !subject->finalized)
        kept.claims[REASON_STUCK] = track->position.now - track->position.since;
    for (track = subject->tracks; track < subject->tracks + subject->track_count; track++) {
        for (const series_t *at = track->series; at < track->series + track->series_count; at++) {
            kept.claims[REASON_SURPRISE] = fmax(kept.claims[REASON_SURPRISE], surprise_of(at));
            kept.claims[REASON_SLEEP] += series_polls(at) ? 0 : at->all.slept + at->all.blocked;
        }
    }
    return kept;
}

static int by_rank(const void *left, const void *right)
{
    return ORDER(((const kept_t *)left)->subject->rank, ((const kept_t *)right)->subject->rank);
}

/* The place of one rank among all, by one reason. */
static size_t place_by(const sample_t *sample, const kept_t *one, reason_t reason)
{
    size_t place = 0;
    for (const kept_t *other = sample->kept; other < sample->kept + sample->count; other++)
        place += other->claims[reason] != one->claims[reason]
                     ? other->claims[reason] > one->claims[reason]
                     : by_rank(other, one) < 0;
    return place;
}

void model_sample_settle(sample_t *sample)
{
    sample_t settled = {0};
    bool *stays = heap_zeroed(sample->count + 1);
    for (size_t i = 0; i < sample->count; i++)
        for (reason_t reason = 0; reason < REASONS && !stays[i]; reason++)
            stays[i] = place_by(sample, &sample->kept[i], reason) <
                       (reason == REASON_CHANCE ? BY_CHANCE : BY_EACH_OTHER_REASON);
    for (size_t i = 0; i < sample->count; i++) {
        if (stays[i] && settled.count < ROOM / 2)
            HEAP_PUSH(settled.kept, settled.count) = sample->kept[i];
        else
            model_subject_release(sample->kept[i].subject);
    }
    free(stays);
    free(sample->kept);
    sample->kept = settled.kept;
    sample->count = settled.count;
    heap_sort(sample->kept, sample->count, sizeof(kept_t), by_rank);
}

static void keep(sample_t *sample, kept_t kept)
{
    HEAP_PUSH(sample->kept, sample->count) = kept;
    if (sample->count >= ROOM)
        model_sample_settle(sample);
}

void model_sample_add(sample_t *sample, subject_t *subject)
{
    HEAP_PUSH(sample->sketches, sample->sketch_count) = model_sketch(subject);
    keep(sample, claims_of(subject));
}

void model_sample_merge(sample_t *into, const sample_t *from)
{
    for (size_t i = 0; i < from->sketch_count; i++)
        HEAP_PUSH(into->sketches, into->sketch_count) = from->sketches[i];
    for (size_t i = 0; i < from->count; i++) {
        from->kept[i].subject->owners++;
        keep(into, from->kept[i]);
    }
}

static void archive_sketch(archive_t *archive, void *item, void *context)
{
    (void)context;
    sketch_t *sketch = item;
    ARCHIVE_BELOW(archive, sketch->rank, INT32_MAX);
    archive_bytes(archive, sketch->sides, SKETCH_SIZE);
}

void model_sample_archive(archive_t *archive, sample_t *sample)
{
    model_sample_settle(sample);
    ARCHIVE_ARRAY(archive, sample->sketches, sample->sketch_count, archive_sketch, NULL);
    size_t count = archive_below(archive, sample->count, ROOM);
    for (size_t i = 0; i < count && !archive_failed(archive); i++) {
        subject_t *subject =
            model_subject_archive(archive, archive->reading ? NULL : sample->kept[i].subject);
        if (archive->reading && subject != NULL)
            keep(sample, claims_of(subject));
    }
}

void model_sample_free(sample_t *sample)
{
    for (size_t i = 0; i < sample->count; i++)
        model_subject_release(sample->kept[i].subject);
    free(sample->kept);
    free(sample->sketches);
}

sketch_t model_sketch(const subject_t *subject)
{
    const track_t *track = subject->main;
    double sides[SKETCH_SIZE] = {0}, visits = 0;
    for (size_t i = 0; i < track->window_count; i++)
        visits += track->windows[i].visits;
    for (const series_t *at = track->series; at < track->series + track->series_count; at++) {
        double shares[] = {at->all.gap.count / fmax(visits, 1),
                           at->all.gap.sum / fmax(track->own, 1)};
        for (size_t i = 0; i < SKETCH_SIZE && !series_polls(at); i++)
            sides[i] += at->key >> i & 1 ? shares[i % 2] : -shares[i % 2];
    }
    sketch_t sketch = {.rank = subject->rank};
    for (size_t i = 0; i < SKETCH_SIZE; i++)
        sketch.sides[i] = (int8_t)lround(INT8_MAX * fmin(fmax(sides[i], -1), 1));
    return sketch;
}

int model_sketch_distance(const sketch_t *a, const sketch_t *b)
{
    int squares = 0;
    for (size_t i = 0; i < SKETCH_SIZE; i++)
        squares += (a->sides[i] - b->sides[i]) * (a->sides[i] - b->sides[i]);
    return squares;
}
