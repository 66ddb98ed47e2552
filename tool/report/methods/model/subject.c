/* Builds the series of a thread from its cells, and finds them again. */
#include "tool/report/methods/model/assemble.h"

#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>

static void add_timing(timing_t *into, const timing_t *other)
{
    if (into->count == 0 || other->count == 0) {
        *into = into->count == 0 ? *other : *into;
        return;
    }
    double sum = into->sum + other->sum, part = sum > 0 ? other->sum / sum : 0;
    for (size_t i = 0; i < MODEL_BUCKETS; i++)
        into->shares[i] = (uint8_t)lround((1 - part) * into->shares[i] + part * other->shares[i]);
    bool earlier = other->began < into->began;
    if (earlier ? 1.5 * other->most >= into->most : other->most > 1.5 * into->most) {
        into->began = other->began;
        into->visit = other->visit;
        into->phase = other->phase;
    }
    into->count += other->count;
    into->sum = sum;
    into->squares += other->squares;
    into->least = fmin(into->least, other->least);
    into->most = fmax(into->most, other->most);
}

void model_cell_add(cell_t *into, const cell_t *other)
{
    if (other->gap.most > into->gap.most) {
        into->peak_slept = other->peak_slept;
        into->peak_lost = other->peak_lost;
    }
    add_timing(&into->gap, &other->gap);
    add_timing(&into->call, &other->call);
    into->slept += other->slept;
    into->lost += other->lost;
    into->in_files += other->in_files;
    into->blocked += other->blocked;
}

static int by_edge_and_window(const void *left, const void *right)
{
    const loose_cell_t *a = left, *b = right;
    return a->edge != b->edge ? ORDER(a->edge, b->edge) : ORDER(a->cell.window, b->cell.window);
}

static int by_key_and_window(const void *left, const void *right)
{
    const loose_cell_t *a = left, *b = right;
    if (a->key != b->key)
        return ORDER(a->key, b->key);
    return a->cell.window != b->cell.window ? ORDER(a->cell.window, b->cell.window)
                                            : ORDER(a->edge, b->edge);
}

/* Several edges may make one series, so a visit is first numbered within its cell. */
static void number_within_cells(loose_cell_t *cells, size_t count)
{
    double before = 0;
    heap_sort(cells, count, sizeof(*cells), by_edge_and_window);
    for (size_t i = 0; i < count; i++) {
        timing_t *gap = &cells[i].cell.gap, *call = &cells[i].cell.call;
        before = i > 0 && cells[i].edge == cells[i - 1].edge ? before : 0;
        gap->visit = fmin(fmax(gap->visit - before, 1), gap->count);
        call->visit = fmin(fmax(call->visit - before, 1), gap->count);
        before += gap->count;
    }
}

static void sum_series(track_t *track, series_t *series)
{
    series->track = track;
    for (cell_t *cell = series->cells; cell < series->cells + series->cell_count; cell++) {
        window_t *window = &track->windows[cell->window];
        cell->before = series->all.gap.count;
        cell->gap.visit += cell->before;
        cell->call.visit += cell->before;
        model_cell_add(&series->all, cell);
        if (series_polls(series))
            continue;
        window->own += cell->gap.sum;
        window->slept += cell->slept;
        window->lost += cell->lost;
        window->visits += cell->gap.count;
        track->own += cell->gap.sum;
        track->lost += cell->lost;
    }
}

void model_track_assemble(track_t *track, loose_cell_t *cells, size_t count)
{
    number_within_cells(cells, count);
    heap_sort(cells, count, sizeof(*cells), by_key_and_window);
    for (const loose_cell_t *loose = cells; loose < cells + count; loose++) {
        bool begins = loose == cells || loose->key != loose[-1].key;
        if (begins)
            HEAP_PUSH(track->series, track->series_count) =
                (series_t){.key = loose->key, .from = *loose->from, .to = *loose->to};
        series_t *series = &track->series[track->series_count - 1];
        if (!begins && loose->cell.window == loose[-1].cell.window)
            model_cell_add(&series->cells[series->cell_count - 1], &loose->cell);
        else
            HEAP_PUSH(series->cells, series->cell_count) = loose->cell;
    }
}

void model_subject_assemble(subject_t *subject)
{
    double most = -1;
    for (track_t *track = subject->tracks; track < subject->tracks + subject->track_count;
         track++) {
        double time = 0;
        track->subject = subject;
        for (size_t i = 0; i < track->series_count; i++) {
            sum_series(track, &track->series[i]);
            time += track->series[i].all.gap.sum + track->series[i].all.call.sum;
        }
        for (size_t i = 0; i < track->window_count; i++)
            track->others += track->windows[i].others;
        if (time > most)
            subject->main = track;
        most = fmax(most, time);
    }
}

void model_subject_free(subject_t *subject)
{
    for (track_t *track = subject->tracks; track < subject->tracks + subject->track_count;
         track++) {
        for (size_t i = 0; i < track->series_count; i++)
            free(track->series[i].cells);
        free(track->series);
        free(track->voids);
        free(track->windows);
    }
    free(subject->tracks);
    free(subject);
}

static int key_against_series(const void *key, const void *series)
{
    return ORDER(*(const uint64_t *)key, ((const series_t *)series)->key);
}

const series_t *model_series_find(const track_t *track, uint64_t key)
{
    if (track->series_count == 0)
        return NULL;
    return bsearch(&key, track->series, track->series_count, sizeof(series_t), key_against_series);
}

const series_t *model_series_of_rank(const subject_t *subject, uint64_t key)
{
    const series_t *best = NULL;
    for (size_t i = 0; i < subject->track_count; i++) {
        const series_t *series = model_series_find(&subject->tracks[i], key);
        if (series != NULL && (best == NULL || series->all.gap.count > best->all.gap.count))
            best = series;
    }
    return best;
}
