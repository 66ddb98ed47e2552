/* Begins windows, and joins neighbours to keep their number bounded.
 *
 * Which cuts are kept depends only on their cutters' counts. So ranks that run the same loop keep
 * the same cuts, and their windows can be compared. */
#include "track.h"

#include <sys/param.h>

enum {
    CELLS_PER_WINDOW = 128, /* on average; a program with more edges gets fewer windows */
    OTHER_CUTS_SHARE = 8,   /* the part of the windows that MPI_Pcontrol's must leave to others */
};

static void join_timings(timing_t *into, const timing_t *later)
{
    into->count += later->count;
    into->sum += later->sum;
    into->squares += later->squares;
    into->least = MIN(into->least, later->least);
    into->most = MAX(into->most, later->most);
    if (is_much_longer(later->first_long.length, &into->first_long))
        into->first_long = later->first_long;
    for (size_t i = 0; i < BUCKETS; i++)
        into->buckets[i] += MIN(later->buckets[i], UINT32_MAX - into->buckets[i]);
}

static void join_cells(cell_t *into, const cell_t *later)
{
    if (later->gap.most > into->gap.most) {
        into->peak_slept = later->peak_slept;
        into->peak_lost = later->peak_lost;
    }
    join_timings(&into->gap, &later->gap);
    join_timings(&into->call, &later->call);
    into->slept += later->slept;
    into->lost += later->lost;
    into->in_files += later->in_files;
    into->blocked += later->blocked;
}

static void move_cells(track_t *track, way_t *way)
{
    for (cell_t *cell = way->latest; cell != NULL; cell = cell->earlier)
        cell->window = track->windows[cell->window].becomes;
    for (cell_t **link = &way->latest; *link != NULL;) {
        cell_t *cell = *link;
        if (cell->earlier == NULL || cell->earlier->window != cell->window) {
            link = &cell->earlier;
            continue;
        }
        cell->edge = 0;
        join_cells(cell->earlier, cell);
        *link = cell->earlier;
        cell->earlier = track->spare;
        track->spare = cell;
        track->cells_in_use--;
    }
}

static void move_windows(track_t *track)
{
    uint32_t last = 0;
    for (uint32_t i = 1; i < track->window_count; i++) {
        const window_t *later = &track->windows[i];
        window_t *into = &track->windows[later->becomes];
        if (later->becomes != last) {
            *into = *later;
        } else {
            into->last_phase = later->last_phase;
            into->others += later->others;
            if (into->others_woke.length == 0 || later->others > into->others - into->others / 8)
                into->others_woke = later->others_woke;
        }
        last = later->becomes;
    }
    track->window_count = last + 1;
}

/* The cutter that has made the most cuts, with those of MPI_Pcontrol spared as long as can be. */
static cutter_t *busiest_cutter(track_t *track)
{
    uint32_t count = track->window_count, others = 0;
    cutter_t *busiest = NULL;
    for (uint32_t i = 1; i < count; i++)
        track->windows[i].cutter->scratch = 0;
    for (uint32_t i = 1; i < count; i++) {
        cutter_t *cutter = track->windows[i].cutter;
        if (cutter == &track->by_phase)
            continue;
        others++;
        cutter->scratch++;
        if (busiest == NULL || cutter->scratch > busiest->scratch)
            busiest = cutter;
    }
    return busiest == NULL || others <= (count - 1) / OTHER_CUTS_SHARE ? &track->by_phase : busiest;
}

static void thin_out(track_t *track, cutter_t *cutter)
{
    uint32_t kept = 0;
    uint64_t before = 0;
    cutter->shift++;
    for (uint32_t i = 1; i < track->window_count; i++) {
        window_t *window = &track->windows[i];
        kept += window->cutter != cutter || window->number >> cutter->shift != before;
        window->becomes = kept;
        if (window->cutter == cutter)
            before = window->number >> cutter->shift;
    }
    if (kept == track_window(track))
        return;
    track->joins++;
    for (size_t i = 0; i < track->way_count; i++)
        move_cells(track, &track->ways[i]);
    move_windows(track);
    track->joins++;
}

static bool is_full(const track_t *track)
{
    uint64_t most = model.config.phases;
    return track->window_count == most || (track->window_count > OTHER_CUTS_SHARE &&
                                           track->cells_in_use > most * CELLS_PER_WINDOW);
}

void windows_cut(track_t *track, cutter_t *cutter, uint64_t number, uint64_t phase)
{
    while (is_full(track))
        thin_out(track, busiest_cutter(track));
    if (!cutter_is_due(cutter, number))
        return;
    cutter->latest = number;
    track->windows[track->window_count] = (window_t){.cutter = cutter,
                                                     .number = number,
                                                     .began = track->since,
                                                     .first_phase = phase,
                                                     .last_phase = phase};
    track->window_count++;
}
