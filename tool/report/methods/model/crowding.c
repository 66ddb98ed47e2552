/* Finds ranks whose core something else had: a thread of their own process, or anything at all. */
#include "tool/report/methods/model/inquiry.h"

#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_PEERS = 16,
    FEWEST_VISITS = 8, /* one long wait for a core is the scheduler's doing */
};

/* Time without a core, for each unit of time with one. */
static const double quiet = 0.05, crowded = 0.6;

/* An amount in each window, and what it is in proportion to. */
typedef struct burden {
    cause_t cause;
    double (*amount)(const window_t *window);
    double (*base)(const window_t *window);
    double ratio; /* to the peers' rate, that is tolerated */
    double rate;  /* that is tolerated anyway */
    double floors;
} burden_t;

static double others_of(const window_t *window)
{
    return window->others;
}

static double length_of(const window_t *window)
{
    return window->ended - window->began;
}

static double lost_of(const window_t *window)
{
    return window->lost;
}

static double cpu_of(const window_t *window)
{
    return window->own - window->slept;
}

static const burden_t by_threads = {CAUSE_THREAD, others_of, length_of, 3, 0.005, 0.25};
static const burden_t by_anything = {CAUSE_CROWDED, lost_of, cpu_of, 3, 0.5, 2};

static double rate_between(const burden_t *burden, const track_t *track, double began, double ended)
{
    const window_t *at = track->windows, *end = at + track->window_count;
    double amount = 0, base = 0;
    for (size_t left = track->window_count; left > 0; left /= 2)
        at += at[left / 2].ended <= began ? (left + 1) / 2 : 0;
    for (; at < end && at->began < ended; at++) {
        amount += burden->amount(at);
        base += burden->base(at);
    }
    return base > 0 ? amount / base : 0;
}

static double whole_rate(const burden_t *burden, const track_t *track)
{
    return rate_between(burden, track, 0, INFINITY);
}

/* Those to ask, evenly spread. */
typedef struct peers {
    const track_t *tracks[MOST_PEERS];
    double whole_rates[MOST_PEERS];
    size_t count;
} peers_t;

static peers_t choose_peers(const burden_t *burden, const cohort_t *run)
{
    peers_t peers = {0};
    for (size_t i = 0; i < run->count; i += (run->count + MOST_PEERS - 1) / MOST_PEERS) {
        peers.tracks[peers.count] = run->subjects[i]->main;
        peers.whole_rates[peers.count++] = whole_rate(burden, run->subjects[i]->main);
    }
    return peers;
}

static double peers_rate(const burden_t *burden, const peers_t *peers, const track_t *track,
                         const window_t *window)
{
    double rates[MOST_PEERS];
    size_t count = 0;
    for (size_t i = 0; i < peers->count; i++)
        if (peers->tracks[i] != track)
            rates[count++] =
                fmax(rate_between(burden, peers->tracks[i], window->began, window->ended),
                     peers->whole_rates[i]);
    return model_quantile(rates, count, 0.5);
}

/* The edge that lost the most in the evidence's windows stands for them. */
static void choose_edge(evidence_t *evidence, size_t last)
{
    const track_t *track = evidence->track;
    double most = -1;
    for (const series_t *at = track->series; at < track->series + track->series_count; at++) {
        double time = 0;
        for (const cell_t *cell = at->cells; cell < at->cells + at->cell_count; cell++)
            if (cell->window >= evidence->window && cell->window <= last)
                time += cell->lost + cell->gap.sum / 2;
        if (time > most) {
            most = time;
            evidence->series = at;
            evidence->from = at->from;
            evidence->to = at->to;
        }
    }
}

static evidence_t describe(const burden_t *burden, const track_t *track, size_t first, size_t last)
{
    const window_t *onset = &track->windows[first];
    bool woke = burden->cause == CAUSE_THREAD && onset->others_woke > 0;
    evidence_t evidence = {.track = track,
                           .cause = burden->cause,
                           .window = first,
                           .bursts = 1,
                           .began = woke ? onset->others_woke : onset->began,
                           .phase = woke ? onset->others_phase : onset->first_phase,
                           .ended = track->windows[last].ended};
    for (const window_t *window = onset; window <= &track->windows[last]; window++) {
        evidence.observed += window->own + window->lost;
        evidence.expected += window->own;
        evidence.lost += window->lost;
        evidence.slept += window->slept;
        evidence.visits += window->visits;
        evidence.others += burden->cause == CAUSE_THREAD ? window->others : 0;
    }
    double length = track->windows[track->window_count - 1].ended - track->windows[0].began;
    evidence.extent =
        evidence.ended - evidence.began > 0.85 * length ? EXTENT_THROUGHOUT : EXTENT_PASSING;
    choose_edge(&evidence, last);
    return evidence;
}

/* A thread's first moments may be too few to count, and still tell when it began. */
static size_t onset_of_thread(const track_t *track, size_t first)
{
    while (first > 0 && track->windows[first - 1].others_woke > 0 &&
           track->windows[first - 1].others > 0.01 * length_of(&track->windows[first - 1]))
        first--;
    return first;
}

/* The run of windows in which the rank's burden most exceeded what its peers had. */
static evidence_t worst_stretch(const burden_t *burden, const peers_t *peers, const track_t *track)
{
    double sum = 0, best = 0;
    size_t first = 0, best_first = 0, best_last = 0;
    for (size_t i = 0; i < track->window_count; i++) {
        const window_t *window = &track->windows[i];
        double rate = burden->ratio * peers_rate(burden, peers, track, window) + burden->rate;
        first = sum > 0 ? first : i;
        sum = fmax(sum, 0) + burden->amount(window) - rate * burden->base(window);
        if (sum > best) {
            best = sum;
            best_first = first;
            best_last = i;
        }
    }
    if (burden->cause == CAUSE_THREAD) {
        while (best_first < best_last && track->windows[best_first].others_woke <= 0)
            best_first++;
        best_first = onset_of_thread(track, best_first);
    }
    evidence_t evidence = describe(burden, track, best_first, best_last);
    evidence.strength = best;
    return evidence;
}

/* If all ranks compute on several threads, those of a rank whose code took longer ran longer too.
 */
static bool threads_follow_code(const inquiry_t *inquiry, const evidence_t *evidence)
{
    size_t threaded = 0;
    for (size_t i = 0; i < inquiry->run.count; i++) {
        const track_t *track = inquiry->run.subjects[i]->main;
        threaded +=
            track != evidence->track && track->others > fmax(track->own, inquiry->floor) / 4;
    }
    for (size_t i = 0; i < inquiry->evidence_count && 2 * threaded >= inquiry->run.count; i++) {
        const evidence_t *other = &inquiry->evidence[i];
        if (other->track == evidence->track && other->strength > inquiry->floor / 2 &&
            other->began < evidence->ended && other->ended > evidence->began)
            return true;
    }
    return false;
}

/* Threads that a baseline has too are the program's. With none, so are those that a leader has from
 * the start or again and again. */
static bool threads_are_excused(const inquiry_t *inquiry, evidence_t *evidence)
{
    const track_t *track = evidence->track;
    for (size_t i = 0; i < inquiry->baseline_count; i++) {
        const subject_t *base = model_cohort_rank(&inquiry->baselines[i], track->subject->rank);
        evidence->by_baseline |= base != NULL;
        if (base != NULL && 2 * base->main->others > track->others)
            return true;
    }
    if (evidence->by_baseline)
        return false;
    bool leads =
        track->subject->rank == 0 || model_cohort_has_own_role(&inquiry->run, track->subject);
    return inquiry->run.count < 2 ||
           (leads && (evidence->window == 0 || evidence->extent == EXTENT_THROUGHOUT ||
                      evidence->others < 0.7 * track->others));
}

/* The burden must be spread over many visits, and none of them decide the matter. */
static bool is_lasting(const evidence_t *evidence)
{
    const track_t *track = evidence->track;
    double longest = 0;
    for (const series_t *at = track->series; at < track->series + track->series_count; at++)
        for (const cell_t *cell = at->cells; cell < at->cells + at->cell_count; cell++)
            longest = fmax(longest, cell->gap.count == 1 ? cell->lost : cell->peak_lost);
    return evidence->visits >= FEWEST_VISITS && 2 * longest < evidence->lost;
}

/* As when ranks are bound so that some share a core. */
static bool baselines_are_as_crowded(const inquiry_t *inquiry, const track_t *track)
{
    for (size_t i = 0; i < inquiry->baseline_count; i++) {
        const subject_t *base = model_cohort_rank(&inquiry->baselines[i], track->subject->rank);
        if (base != NULL &&
            whole_rate(&by_anything, base->main) > 0.7 * whole_rate(&by_anything, track))
            return true;
    }
    return false;
}

static void find_burdened(inquiry_t *inquiry, const burden_t *burden)
{
    const cohort_t *run = &inquiry->run;
    evidence_t *all = heap_zeroed(run->count * sizeof(*all));
    double *strengths = heap_zeroed(run->count * sizeof(double)), least = 0, noise = 0;
    peers_t peers = choose_peers(burden, run);
    for (size_t i = 0; i < run->count; i++) {
        all[i] = worst_stretch(burden, &peers, run->subjects[i]->main);
        strengths[i] = all[i].strength;
    }
    size_t found = model_standing_out(strengths, run->count, (run->count + 3) / 4, &least, &noise);
    for (size_t i = 0; i < run->count && found > 0; i++) {
        all[i].noise = noise;
        if (strengths[i] < fmax(least, burden->floors * inquiry->floor) || all[i].series == NULL ||
            !model_is_outlier(inquiry, &all[i]))
            continue;
        if (burden->cause == CAUSE_THREAD
                ? !threads_are_excused(inquiry, &all[i]) && !threads_follow_code(inquiry, &all[i])
                : run->count > 1 && is_lasting(&all[i]) &&
                      !(all[i].extent == EXTENT_THROUGHOUT &&
                        baselines_are_as_crowded(inquiry, all[i].track)))
            model_evidence_file(inquiry, all[i], 0);
    }
    free(strengths);
    free(all);
}

void model_find_threads(inquiry_t *inquiry)
{
    find_burdened(inquiry, &by_threads);
}

/* A job that has more ranks than cores never has them to itself. */
static bool baselines_were_quiet(const inquiry_t *inquiry)
{
    for (const cohort_t *at = inquiry->baselines; at < inquiry->baselines + inquiry->baseline_count;
         at++)
        for (size_t i = 0; i < at->count; i++)
            if (whole_rate(&by_anything, at->subjects[i]->main) > quiet ||
                at->subjects[i]->main->own < inquiry->floor ||
                at->subjects[i]->main->own < (at->ended - at->began) / 2)
                return false;
    return inquiry->baseline_count > 0;
}

void model_find_crowding(inquiry_t *inquiry)
{
    size_t before = inquiry->evidence_count;
    find_burdened(inquiry, &by_anything);
    if (inquiry->evidence_count > before || !baselines_were_quiet(inquiry))
        return;
    for (size_t i = 0; i < inquiry->run.count; i++) {
        const track_t *track = inquiry->run.subjects[i]->main;
        evidence_t evidence = worst_stretch(&by_anything, &(peers_t){0}, track);
        evidence.by_baseline = true;
        evidence.strength = evidence.lost - crowded * (evidence.expected - evidence.slept);
        if (evidence.strength > inquiry->floor && evidence.series != NULL && is_lasting(&evidence))
            model_evidence_file(inquiry, evidence, 0);
    }
}
