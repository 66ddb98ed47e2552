/* Writes the section "model", which docs/model.md describes. */
#include "track.h"

#include <sys/param.h>

#define WRITE(record, ...)                                                                         \
    write_numbers(record, (const uint64_t[]){__VA_ARGS__},                                         \
                  sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static void write_numbers(strata_record_t *record, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        strata_record_number(record, numbers[i]);
}

/* Newton's method, as the module links no library for one square root. */
static uint64_t deviation_of(const timing_t *timing)
{
    double count = (double)timing->count, mean = (double)timing->sum / count;
    double variance = timing->squares / count - mean * mean, root = (double)timing->most;
    if (timing->count < 2 || variance < 1 || root < 1)
        return 0;
    for (double above = 2 * root; root < 0.999 * above;) {
        above = root;
        root = (root + variance / root) / 2;
    }
    return (uint64_t)MIN(root, (double)timing->most);
}

static void write_timing(strata_record_t *record, const timing_t *shared)
{
    timing_t timing = *shared;
    const stamp_t *stamp = &timing.first_long;
    WRITE(record, timing.count);
    if (timing.count == 0)
        return;
    WRITE(record, timing.sum, stamp->began, stamp->phase, stamp->visit);
    if (timing.count == 1)
        return;
    WRITE(record, MIN(timing.least, timing.most), timing.most, deviation_of(&timing));
    size_t first = 0, end = BUCKETS;
    while (first < end && timing.buckets[first] == 0)
        first++;
    while (first < end && timing.buckets[end - 1] == 0)
        end--;
    WRITE(record, first, end - first);
    for (size_t i = first; i < end; i++)
        WRITE(record, timing.buckets[i]);
}

static void write_cells(strata_record_t *record, const track_t *track)
{
    for (const cell_t *cell = track->newest_cell; cell != NULL; cell = cell->older) {
        uint32_t edge = *(const volatile uint32_t *)&cell->edge;
        if (edge == 0)
            continue;
        WRITE(record, edge, cell->window, cell->slept, cell->lost, cell->in_files, cell->peak_slept,
              cell->peak_lost, cell->blocked);
        write_timing(record, &cell->gap);
        write_timing(record, &cell->call);
    }
    WRITE(record, 0);
}

/* The clock is read first, so that a thread which moves on meanwhile does not seem to be stuck. */
static void write_position(strata_record_t *record, const track_t *track)
{
    uint64_t now = meter_now();
    const volatile track_t *live = track;
    const strata_state_t *state = live->state;
    bool inside = live->frame != 0;
    uint64_t since = MIN(live->since, now), moved = MIN(live->moved, now);
    uint64_t part = MAX(since, live->parts.until);
    spent_t spent = {0};
    if (state != NULL && now > part)
        spent = meter_peek(&track->meter, now, now - part);
    WRITE(record, state != NULL ? state->number : 0, inside, now, since, moved, track->phase,
          spent.slept + track->parts.spent.slept, spent.lost + track->parts.spent.lost);
}

static void write_track(strata_record_t *record, const track_t *track)
{
    uint64_t joins = track->joins;
    uint32_t count = track->window_count;
    write_position(record, track);
    WRITE(record, track->by_phase.shift, count);
    for (const window_t *window = track->windows; window < track->windows + count; window++)
        WRITE(record, window->cutter->kind, window->cutter->state, window->began,
              window->first_phase, window->last_phase, window->others, window->others_woke.began,
              window->others_woke.phase);
    write_cells(record, track);
    bool settled = joins % 2 == 0 && track->joins == joins;
    const stop_t *newest = track->newest_void;
    uint64_t voids = 0;
    for (const stop_t *stop = newest; stop != NULL; stop = stop->older_void)
        voids++;
    WRITE(record, 2 * voids + settled);
    for (const stop_t *stop = newest; stop != NULL; stop = stop->older_void)
        WRITE(record, stop->void_edge, stop->voids, stop->visits, stop->first_void.began,
              stop->first_void.phase);
}

void model_save(strata_record_t *record)
{
    const model_config_t *config = &model.config;
    WRITE(record, (uint64_t)config->times, config->clusters, config->least, meter_epoch(),
          model.phase);
    for (const track_t *track = track_newest(); track != NULL; track = track->older)
        write_track(record, track);
}
