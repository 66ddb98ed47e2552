/* Writes the profile's part of the JSON report. */
#include "tool/report/writers/json_report.h"

#include "tool/report/base/heap.h"
#include "tool/report/methods/growth/growth.h"

#include <stdlib.h>

enum {
    LISTED_RANGES = 256, /* of a row's ranks */
    LISTED_RANKS = 1024, /* with their shares of time */
};

static json_t *whole_spread(const spread_t *spread)
{
    return json_pack("{s:f, s:o, s:o}", "mean", spread_mean(spread), "min",
                     report_json_number(spread->min), "max", report_json_number(spread->max));
}

/* In the given unit, and with the ranks of the extremes. */
static json_t *ranked_spread(const spread_t *spread, double unit)
{
    json_t *object = json_pack("{s:f, s:f, s:f}", "mean", spread_mean(spread) / unit, "min",
                               (double)spread->min / unit, "max", (double)spread->max / unit);
    if (spread->min_rank != RANK_UNKNOWN)
        report_json_set(object, "min_rank", report_json_number(spread->min_rank));
    if (spread->max_rank != RANK_UNKNOWN)
        report_json_set(object, "max_rank", report_json_number(spread->max_rank));
    return object;
}

static json_t *with_figures(json_t *object, const tally_t *tally, bool whole)
{
    const spread_t *count = &tally->measures[MEASURE_COUNT];
    const spread_t *bytes = &tally->measures[MEASURE_BYTES], *ns = &tally->measures[MEASURE_NS];
    report_json_set(object, "count", report_json_number(count->sum));
    report_json_set(object, "bytes", report_json_number(bytes->sum));
    report_json_set(object, "seconds", report_json_seconds(ns->sum));
    if (tally->place != NULL)
        report_json_set(object, tally->place->application ? "where" : "caller",
                        report_json_place(tally->place));
    if (whole || tally->ranks.count <= LISTED_RANGES)
        report_json_set(object, "ranks", report_json_ranks(&tally->ranks));
    else
        report_json_set(object, "rank_count", report_json_number(ranks_size(&tally->ranks)));
    report_json_set(object, "per_rank",
                    json_pack("{s:o, s:o, s:o}", "count", whole_spread(count), "bytes",
                              whole_spread(bytes), "seconds", ranked_spread(ns, 1e9)));
    return object;
}

/* The keys that say whose figures a row holds. */
static json_t *layer_keys(const profile_t *profile, const profile_layer_t *layer, size_t job)
{
    json_t *keys = json_pack("{s:s}", "stack", layer->stack);
    if (profile_has_twin(profile, layer))
        report_json_set(keys, "layer", report_json_number(layer->layer));
    if (job > 0)
        report_json_set(keys, "job", report_json_number(job));
    return keys;
}

/* `keys` may be NULL. */
static void append_phases(json_t *array, const tally_t *tally, const profile_layer_t *layer,
                          json_t *keys, bool whole)
{
    const tally_t **phases = profile_by_phase(&tally->phases);
    for (size_t i = 0; i < tally->phases.count; i++) {
        json_t *object = keys != NULL ? json_copy(keys) : json_object();
        report_json_set(object, "phase", report_json_number(phases[i]->phase));
        if (layer->first_folded != 0 && phases[i]->phase >= layer->first_folded)
            report_json_set(object, "last_phase", report_json_number(layer->phases - 1));
        json_array_append_new(array, with_figures(object, phases[i], whole));
    }
    free(phases);
}

/* `growth` may be NULL. */
static void append_tallies(json_t *array, const map_t *tallies, const profile_layer_t *layer,
                           json_t *keys, const growth_t *growth, bool whole)
{
    const tally_t **sorted = profile_by_time(tallies);
    for (size_t i = 0; i < tallies->count; i++) {
        json_t *object = json_copy(keys);
        report_json_set(object, "call", json_string(sorted[i]->call));
        json_array_append_new(array, with_figures(object, sorted[i], whole));
        if (growth != NULL)
            growth_annotate(object, growth_of(growth, sorted[i]));
        if (sorted[i]->phases.count > 0) {
            json_t *phases = json_array();
            append_phases(phases, sorted[i], layer, NULL, whole);
            report_json_set(object, "phases", phases);
        }
    }
    free(sorted);
}

void report_json_profile_rows(json_t *rows, const summary_t *summary, size_t job, bool whole)
{
    const profile_t *profile = &summary->profile;
    const profile_layer_t **layers = profile_layers(profile);
    for (size_t i = 0; i < profile->layers.count; i++) {
        json_t *keys = layer_keys(profile, layers[i], job);
        append_tallies(rows, &layers[i]->sites, layers[i], keys,
                       summary_peek(summary, &method_growth), whole);
        json_decref(keys);
    }
    free(layers);
}

static int by_share(const void *left, const void *right)
{
    const rank_time_t *a = left, *b = right;
    uint64_t first = profile_share(a), second = profile_share(b);
    return first != second ? ORDER(first, second) : ORDER(a->rank, b->rank);
}

static int by_rank(const void *left, const void *right)
{
    return ORDER(((const rank_time_t *)left)->rank, ((const rank_time_t *)right)->rank);
}

/* The LISTED_RANKS with the least and the most, in order of rank. The caller frees them. */
static rank_time_t *extremes_of(const profile_t *profile)
{
    const size_t half = LISTED_RANKS / 2;
    rank_time_t *times = heap_copy(profile->times, profile->time_count * sizeof(*times));
    heap_sort(times, profile->time_count, sizeof(*times), by_share);
    for (size_t i = 0; i < half; i++)
        times[half + i] = times[profile->time_count - half + i];
    heap_sort(times, LISTED_RANKS, sizeof(*times), by_rank);
    return times;
}

static json_t *time_in_mpi(const profile_t *profile, bool whole)
{
    json_t *ranks = json_array();
    rank_time_t *extremes =
        !whole && profile->time_count > LISTED_RANKS ? extremes_of(profile) : NULL;
    size_t listed = extremes != NULL ? LISTED_RANKS : profile->time_count;
    for (size_t i = 0; i < listed; i++) {
        const rank_time_t *time = extremes != NULL ? &extremes[i] : &profile->times[i];
        json_array_append_new(ranks, json_pack("{s:o, s:f, s:o, s:o}", "rank",
                                               report_json_number(time->rank), "share",
                                               (double)profile_share(time) / SHARE_WHOLE,
                                               "mpi_seconds", report_json_seconds(time->mpi_ns),
                                               "seconds", report_json_seconds(time->elapsed_ns)));
    }
    json_t *object = ranked_spread(&profile->shares, SHARE_WHOLE);
    report_json_set(object, "ranks", ranks);
    if (listed < profile->time_count)
        report_json_set(object, "unlisted", report_json_number(profile->time_count - listed));
    free(extremes);
    return object;
}

void report_json_profile_totals(json_t *object, const profile_t *profile, bool whole)
{
    if (profile->time_count > 0)
        report_json_set(object, "mpi_share", time_in_mpi(profile, whole));
    if (profile->layers.count == 0)
        return;

    json_t *calls = json_array(), *phases = json_array();
    const profile_layer_t **layers = profile_layers(profile);
    for (size_t i = 0; i < profile->layers.count; i++) {
        json_t *keys = layer_keys(profile, layers[i], 0);
        append_tallies(calls, &layers[i]->calls, layers[i], keys, NULL, whole);
        append_phases(phases, &layers[i]->total, layers[i], keys, whole);
        json_decref(keys);
    }
    free(layers);
    report_json_set(object, "calls", calls);
    report_json_set(object, "phases", phases);
}
