/* Divides a run into phases. */
#include "tool/report/methods/model/phases.h"

#include "tool/report/base/heap.h"
#include "tool/report/methods/model/visits.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_PARTS = 4096,
    SLICES = 16,
    FEWEST_ROUNDS = 3,
};

double model_round(const division_t *division, const track_t *track, size_t window)
{
    double rounds = 0;
    for (const series_t *at = track->series; at < track->series + track->series_count; at++)
        for (size_t i = 0; at->to.key == division->head.key && i < at->cell_count; i++)
            rounds += at->cells[i].window < window ? at->cells[i].gap.count : 0;
    const window_t *begun = &track->windows[window];
    return rounds + (begun->cut == CUT_LOOP && begun->head.key == division->head.key);
}

/* The time from the first round that began a window to the end of the last. */
static double span_of_loop(const track_t *track, const node_t *head)
{
    double span = 0, cuts = 0;
    for (const window_t *at = track->windows; at < track->windows + track->window_count; at++) {
        bool ours = at->cut == CUT_LOOP && at->head.key == head->key;
        span += ours || (cuts > 0 && at->cut == CUT_TIME) ? at->ended - at->began : 0;
        cuts += ours;
    }
    return cuts >= FEWEST_ROUNDS - 1 ? span : 0;
}

/* The loop in which the thread spent most of its time, if there is one. */
static bool find_loop(const track_t *track, node_t *head)
{
    double longest = (track->windows[track->window_count - 1].ended - track->windows[0].began) / 3;
    for (const window_t *at = track->windows; at < track->windows + track->window_count; at++) {
        double span = at->cut == CUT_LOOP && at->head.call != NULL && at->head.key != head->key
                          ? span_of_loop(track, &at->head)
                          : 0;
        if (span > longest) {
            longest = span;
            *head = at->head;
        }
    }
    return head->call != NULL;
}

/* The usual number of rounds between two cuts. `all` gets the round of the last. */
static double stride_of_loop(const division_t *division, const track_t *track, double *all)
{
    double *strides = NULL, before = 0;
    size_t count = 0;
    for (size_t i = 0; i < track->window_count; i++) {
        if (track->windows[i].cut != CUT_LOOP || track->windows[i].head.key != division->head.key)
            continue;
        double round = model_round(division, track, i);
        if (before > 0)
            HEAP_PUSH(strides, count) = round - before;
        before = round;
    }
    double stride = model_quantile(strides, count, 0.5);
    free(strides);
    *all = before;
    return exp2(round(log2(fmax(stride, 1))));
}

static bool divide_by_loop(division_t *division, const cohort_t *run)
{
    double rounds = 0;
    size_t sharing = 0;
    if (!find_loop(run->subjects[run->count / 2]->main, &division->head))
        return false;
    for (size_t i = 0; i < run->count; i++) {
        double own_rounds = 0;
        division->stride =
            fmax(division->stride, stride_of_loop(division, run->subjects[i]->main, &own_rounds));
        sharing += own_rounds > 0;
        rounds = fmax(rounds, own_rounds);
    }
    division->count = (size_t)fmin(rounds / division->stride + 1, MOST_PARTS);
    return 2 * sharing > run->count;
}

division_t model_divide(const cohort_t *run)
{
    division_t division = {.by = CUT_PHASE, .stride = 1, .fewest_phases = UINT64_MAX};
    for (size_t i = 0; i < run->count; i++) {
        const subject_t *subject = run->subjects[i];
        if (subject->last_phase < division.fewest_phases)
            division.fewest_phases = subject->last_phase;
        if (subject->last_phase > division.most_phases)
            division.most_phases = subject->last_phase;
        division.stride = fmax(division.stride, (double)subject->main->phase_stride);
    }
    /* Ranks that were stopped in one loop differ by a phase or two. */
    double most = (double)division.most_phases;
    if (division.fewest_phases >= 2 &&
        (double)division.fewest_phases >= fmin(0.9 * most, most - 2)) {
        division.count = (size_t)fmin(most / division.stride + 1, MOST_PARTS);
        return division;
    }
    division.by = CUT_LOOP;
    division.stride = 1;
    if (divide_by_loop(&division, run))
        return division;
    division.by = CUT_TIME;
    division.head = (node_t){0};
    division.count = SLICES;
    division.stride = fmax(run->ended - run->began, 1) / SLICES;
    return division;
}

size_t *model_parts(const division_t *division, const cohort_t *cohort, const track_t *track)
{
    size_t *parts = heap_zeroed(track->window_count * sizeof(size_t));
    for (size_t i = 0; i < track->window_count; i++) {
        const window_t *window = &track->windows[i];
        double place = division->by == CUT_PHASE ? (double)window->first_phase
                       : division->by == CUT_LOOP
                           ? model_round(division, track, i)
                           : (window->began + window->ended) / 2 - cohort->began;
        parts[i] = (size_t)fmin(fmax(place / division->stride, 0), (double)division->count - 1);
    }
    return parts;
}

const char *model_division_name(const division_t *division)
{
    return division->by == CUT_PHASE ? "pcontrol" : division->by == CUT_LOOP ? "loop" : "time";
}

const char *model_part_name(const division_t *division, size_t part, pool_t *pool)
{
    double first = (double)part * division->stride, next = first + division->stride;
    const char *noun = division->by == CUT_PHASE ? "phase" : "round";
    if (division->by == CUT_TIME)
        return pool_format(pool, "%.3g-%.3g s", first / 1e9, next / 1e9);
    if (division->by == CUT_LOOP && part == 0)
        return pool_format(pool, "start to round %.0f", fmax(next - 1, 1));
    return division->stride == 1 ? pool_format(pool, "%s %.0f", noun, first)
                                 : pool_format(pool, "%ss %.0f-%.0f", noun, first, next - 1);
}
