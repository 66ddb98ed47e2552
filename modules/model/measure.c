/* Times each call and the code before it, and finds the places at which to cut the run. */
#include "track.h"

#include <sys/param.h>

enum {
    OTHERS_PAUSE = 4000 * 1000, /* the process's clock costs time for each of its threads */
    BUSY_SHARE = 16,            /* other threads are busy if they run for 1/16 of the time */
    BUSY_AT_LEAST = 500 * 1000,
    STALE_PERIODS =
        4, /* a loop has ended if its head stays away for this many of its longest periods */
    FEW_NAPS = 2,
};

/* The code between two calls. */
typedef struct gap {
    uint64_t own; /* on the core or asleep */
    spent_t spent;
    uint64_t phase;
} gap_t;

static inline void timing_add(timing_t *timing, stamp_t visit)
{
    uint64_t length = visit.length;
    unsigned bucket = 63 - (unsigned)__builtin_clzll(length >> (FIRST_BUCKET - 1) | 1);
    bucket = MIN(bucket, BUCKETS - 1);
    timing->buckets[bucket] += timing->buckets[bucket] != UINT32_MAX;
    timing->count++;
    timing->sum += length;
    timing->squares += (double)(int64_t)length * (double)(int64_t)length;
    timing->least = MIN(timing->least, length);
    if (strata_unlikely(length >= timing->most)) {
        timing->most = length;
        if (is_much_longer(length, &timing->first_long))
            timing->first_long = visit;
    }
}

static void count_others(track_t *track, uint64_t now, uint64_t phase)
{
    window_t *window = &track->windows[track_window(track)];
    uint64_t since = track->meter.others_at, used = meter_others(&track->meter, now);
    window->others += used;
    if (window->others_woke.length == 0 && used > MAX(BUSY_AT_LEAST, (now - since) / BUSY_SHARE))
        window->others_woke = (stamp_t){.length = used, .began = since, .phase = phase};
}

static __attribute__((noinline)) spent_t take_reading(track_t *track, uint64_t now, uint64_t length)
{
    spent_t spent = meter_read(&track->meter, now, length);
    if (now - track->meter.others_at > OTHERS_PAUSE)
        count_others(track, now, track->phase);
    return spent;
}

static inline spent_t spent_until(track_t *track, uint64_t since, uint64_t now)
{
    return meter_is_due(&track->meter, now) ? take_reading(track, now, now - since) : (spent_t){0};
}

/* Code that spans phases belongs to the one in which it took longest, or if it was short to the
 * last. */
static __attribute__((noinline)) void end_part(track_t *track, uint64_t now)
{
    struct parts *parts = &track->parts;
    uint64_t since = MAX(parts->until, track->since);
    spent_t spent = spent_until(track, since, now);
    uint64_t own = now - since - spent.lost;
    if (own >= parts->longest || parts->longest < meter_pause) {
        parts->longest = own;
        parts->phase = track->phase;
    }
    parts->until = now;
    parts->spent.lost += spent.lost;
    parts->spent.slept += spent.slept;
    parts->spent.files += spent.files;
}

static inline gap_t end_gap(track_t *track, uint64_t now)
{
    gap_t gap = {.phase = track->phase = atomic_load_explicit(&model.phase, memory_order_relaxed)};
    if (strata_likely(track->parts.until == 0)) {
        gap.spent = spent_until(track, track->since, now);
    } else {
        end_part(track, now);
        gap.spent = track->parts.spent;
        gap.phase = track->parts.phase;
        track->parts = (struct parts){0};
    }
    gap.own = now - track->since - gap.spent.lost;
    return gap;
}

/* The head is the earliest state that still comes round: states are numbered as they first occur,
 * and an outer loop is entered before those within it. */
static inline bool begins_round(track_t *track, stop_t *stop)
{
    const stop_t *head = track->head;
    uint64_t now = ++track->calls, period = now - stop->seen;
    stop->seen = now;
    if (++stop->visits == 1)
        return false;
    stop->period = MAX(period, stop->period);
    if (strata_unlikely(head == NULL || stop->cutter.state < head->cutter.state ||
                        now - head->seen > STALE_PERIODS * head->period))
        track->head = stop;
    return stop == track->head;
}

static inline void offer_cut(track_t *track, cutter_t *cutter, uint64_t number, uint64_t phase)
{
    track->marked = track->since;
    if (strata_unlikely(cutter_is_due(cutter, number)))
        windows_cut(track, cutter, number, phase);
}

/* A round in which MPI_Pcontrol was called needs no cut of its own. */
static inline void cut_before(track_t *track, stop_t *stop, bool polls, uint64_t phase)
{
    uint64_t slice = model.config.slice;
    if (strata_unlikely(phase != track->windows[track_window(track)].last_phase)) {
        offer_cut(track, &track->by_phase, phase, phase);
        track->windows[track_window(track)].last_phase = phase;
    }
    if (!polls && begins_round(track, stop)) {
        if (track->head_phase == phase)
            offer_cut(track, &stop->cutter, stop->visits, phase);
        track->head_phase = phase;
    }
    if (strata_unlikely(track->since - track->marked > slice) && slice > 0)
        offer_cut(track, &track->by_time, track->since / slice, phase);
}

static inline way_t *way_of(track_t *track, const strata_edge_t *edge)
{
    if (strata_likely(edge->number < track->way_count && track->ways[edge->number].to != NULL))
        return &track->ways[edge->number];
    return track_add_way(track, edge);
}

/* Returns the cell that is to have the call's time too, or NULL. */
static inline cell_t *add_gap(track_t *track, const strata_edge_t *edge, bool polls, gap_t gap)
{
    way_t *way = way_of(track, edge);
    if (strata_unlikely(way == NULL))
        return NULL;
    cut_before(track, way->to, polls, gap.phase);
    cell_t *cell = way->latest;
    if (strata_unlikely(cell == NULL || cell->window != track_window(track)) &&
        (cell = track_add_cell(track, way, edge->number)) == NULL)
        return NULL;
    if (strata_unlikely(gap.own > cell->gap.most)) {
        cell->peak_slept = gap.spent.slept;
        cell->peak_lost = gap.spent.lost;
    }
    cell->slept += gap.spent.slept;
    cell->lost += gap.spent.lost;
    cell->in_files += MIN(gap.spent.files, gap.own);
    timing_add(&cell->gap, (stamp_t){gap.own, track->since, gap.phase, ++way->visits});
    return cell;
}

/* Waiting for a message is done by polling, with or without short naps. */
static inline bool may_sleep(const strata_signature_t *function)
{
    return function->kind < STRATA_KIND_SEND || function->places[STRATA_ROLE_FILE] != 0;
}

static inline void end_call(track_t *track, cell_t *cell, const strata_signature_t *function)
{
    uint64_t now = meter_now(), began = track->since;
    spent_t spent = spent_until(track, began, now);
    track->since = now;
    track->frame = 0;
    if (!(function->traits & STRATA_TRAIT_POLLS))
        track->moved = now;
    if (strata_unlikely(cell == NULL) || function->kind == STRATA_KIND_INIT)
        return;
    timing_add(&cell->call,
               (stamp_t){now - began, began, track->phase, track->ways[cell->edge].visits});
    if (strata_unlikely(spent.slept > 0) && spent.naps <= FEW_NAPS && !may_sleep(function))
        cell->blocked += spent.slept;
}

static int measure(strata_call_t *call, const strata_link_t *next)
{
    /* A call from a callback is part of the call around it. An open call that is no further up the
     * stack was left by an exception or a longjmp. */
    track_t *track = strata_likely(track_mine != NULL) ? track_mine : track_take();
    uintptr_t frame = (uintptr_t)call;
    if (strata_unlikely(track == NULL || frame < track->frame))
        return strata_call_proceed(call, next);

    uint64_t now = meter_now();
    gap_t gap = end_gap(track, now);
    const strata_edge_t *edge = model.paths->step(call);
    cell_t *cell = NULL;
    if (strata_likely(edge != NULL && track->state != NULL && track->frame == 0) &&
        !atomic_load_explicit(&model.off, memory_order_relaxed))
        cell = add_gap(track, edge, call->function->traits & STRATA_TRAIT_POLLS, gap);
    uint64_t joins = atomic_load_explicit(&track->joins, memory_order_relaxed);
    track->since = now;
    track->state = edge != NULL ? edge->to : NULL;
    track->frame = frame;

    int error = strata_call_proceed(call, next);
    /* A call on another stack, such as a coroutine's, may have had the cell joined to another. */
    bool intact = atomic_load_explicit(&track->joins, memory_order_relaxed) == joins;
    end_call(track, intact ? cell : NULL, call->function);
    return error;
}

/* A send that goes nowhere is left out but for its arguments, which no edge shows. */
static __attribute__((noinline)) int measure_void(strata_call_t *call, const strata_link_t *next)
{
    int error = measure(call, next);
    track_t *track = track_mine;
    if (track == NULL || track->frame != 0 || model.off)
        return error;
    const strata_edge_t *edge = model.paths->step(call);
    way_t *way = edge != NULL ? way_of(track, edge) : NULL;
    if (way == NULL || way->visits == 0 || way->to->voids++ > 0)
        return error;
    way->to->void_edge = edge->number;
    way->to->first_void = (stamp_t){.began = track->since, .phase = track->phase};
    way->to->older_void = track->newest_void;
    track->newest_void = way->to;
    return error;
}

static int measure_send(strata_call_t *call, const strata_link_t *next)
{
    const strata_argument_t *peer =
        &call->arguments[call->function->places[STRATA_ROLE_SEND_PEER] - 1];
    return strata_unlikely((int)*peer == MPI_PROC_NULL) ? measure_void(call, next)
                                                        : measure(call, next);
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    if (!model.paths->is_state(function))
        return NULL;
    return function->places[STRATA_ROLE_SEND_PEER] != 0 ? measure_send : measure;
}

const strata_observer_t model_observer = {.size = sizeof(strata_observer_t), .hook_for = hook_for};

void model_begin_phase(strata_phase_t begun, int level)
{
    (void)level;
    track_t *track = track_mine;
    if (track != NULL && track->frame == 0) {
        uint64_t now = meter_now();
        end_part(track, now);
        if (now - track->meter.others_at > 4 * meter_pause)
            count_others(track, now, track->phase);
        if (model.off)
            track->state = NULL; /* the next gap began while nothing was to be measured */
        track->phase = begun.number;
    }
    model.phase = begun.number;
    model.off = !begun.on;
}
