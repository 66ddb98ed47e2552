/* Gives threads their tracks, and tracks their ways and cells. */
#include "track.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_TRACKS = 64,
    FIRST_ITEMS = 64,
};

STRATA_THREAD_LOCAL track_t *track_mine;
static track_t *_Atomic newest;
static atomic_uint track_count;
static pthread_key_t ending;

/* A later thread goes on with the track, so threads that come and go take no more memory. */
static void give_back(void *argument)
{
    track_t *track = argument;
    meter_stop(&track->meter);
    track->state = NULL;
    track->frame = 0;
    track->parts = (struct parts){0};
    track_mine = NULL;
    track->taken = false;
}

bool track_open(void)
{
    return pthread_key_create(&ending, give_back) == 0;
}

const track_t *track_newest(void)
{
    return newest;
}

static track_t *find_or_make(void)
{
    static cutter_t start = {.kind = CUT_START};
    for (track_t *track = newest; track != NULL; track = track->older)
        if (!track->taken && !atomic_exchange(&track->taken, true))
            return track;
    if (track_count >= MOST_TRACKS)
        return NULL;
    track_t *track = calloc(1, sizeof(*track) + model.config.phases * sizeof(window_t));
    if (track == NULL)
        return NULL;
    uint64_t phase = model.phase;
    track->marked = meter_now();
    track->meter.schedstat = -1;
    track->by_phase = (cutter_t){.kind = CUT_PHASE, .latest = phase};
    track->by_time.kind = CUT_TIME;
    track->windows[0] = (window_t){
        .cutter = &start, .began = track->marked, .first_phase = phase, .last_phase = phase};
    track->window_count = 1;
    track->taken = true;
    track->older = newest;
    track_count++;
    while (!atomic_compare_exchange_weak(&newest, &track->older, track)) {
    }
    return track;
}

track_t *track_take(void)
{
    track_t *track = find_or_make();
    if (track == NULL)
        return NULL;
    meter_start(&track->meter);
    track->since = track->moved = track->meter.read_at;
    pthread_setspecific(ending, track);
    return track_mine = track;
}

/* The array with room for `index`, or NULL. New items are zeros. */
static void *reach(void *items, size_t *count, size_t index, size_t size)
{
    if (index < *count)
        return items;
    size_t more = 2 * index + FIRST_ITEMS;
    char *grown = reallocarray(items, more, size);
    if (grown == NULL)
        return NULL;
    memset(grown + *count * size, 0, (more - *count) * size);
    *count = more;
    return grown;
}

static stop_t *stop_of(track_t *track, uint32_t state)
{
    stop_t **stops = reach(track->stops, &track->stop_count, state, sizeof(stop_t *));
    if (stops == NULL)
        return NULL;
    track->stops = stops;
    if (stops[state] == NULL && (stops[state] = calloc(1, sizeof(stop_t))) != NULL)
        stops[state]->cutter = (cutter_t){.kind = CUT_LOOP, .state = state};
    return stops[state];
}

way_t *track_add_way(track_t *track, const strata_edge_t *edge)
{
    way_t *ways = reach(track->ways, &track->way_count, edge->number, sizeof(*ways));
    if (ways == NULL)
        return NULL;
    track->ways = ways;
    ways[edge->number].to = stop_of(track, edge->to->number);
    return ways[edge->number].to != NULL ? &ways[edge->number] : NULL;
}

cell_t *track_add_cell(track_t *track, way_t *way, uint32_t edge)
{
    cell_t *cell = track->spare;
    if (cell != NULL) {
        track->spare = cell->earlier;
    } else if ((cell = calloc(1, sizeof(*cell))) != NULL) {
        cell->older = track->newest_cell;
        track->newest_cell = cell;
    } else {
        return NULL;
    }
    memset(cell, 0, offsetof(cell_t, earlier));
    cell->window = track_window(track);
    cell->gap.least = cell->call.least = UINT64_MAX;
    cell->earlier = way->latest;
    atomic_thread_fence(memory_order_release);
    cell->edge = edge;
    track->cells_in_use++;
    return way->latest = cell;
}
