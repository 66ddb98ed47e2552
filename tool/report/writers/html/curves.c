/* Figures against the size of a run: those that `scale` found off their curves, the largest of the
 * others, and the time. Each chart has the baselines' points, and this run's. */
#include "tool/report/writers/html/html.h"

#include "tool/report/base/heap.h"
#include "tool/report/methods/scale/scale.h"

#include <math.h>
#include <stdlib.h>

enum {
    DEVIATION_LIMIT = 6,
    CHART_LIMIT = 6, /* others fill up to this */
};

/* Ranks, unless only a size varies. Gives the index of that size, or -1. */
static int axis_of(const training_t *training)
{
    const controls_t *first = &training->runs[0]->controls;
    const controls_t *last = &training_largest(training)->controls;
    for (uint32_t i = 0; first->ranks == last->ranks && i < first->size_count; i++)
        if (first->sizes[i] != last->sizes[i])
            return (int)i;
    return -1;
}

static json_t *point(const census_t *census, int axis, double value)
{
    const controls_t *controls = &census->controls;
    return json_pack("[o, o]",
                     report_json_number(axis < 0 ? controls->ranks : controls->sizes[axis]),
                     html_figure(value));
}

static double value_in(const census_t *census, const deviation_t *shown)
{
    return aspects_of(census, census_feature(census, shown->feature->identity), shown->quantity)
        .values[shown->aspect];
}

static json_t *feature_chart(const sheet_t *sheet, const training_t *training,
                             const deviation_t *shown)
{
    static const char *const scopes[ASPECTS] = {[ASPECT_EVERY] = "on each rank",
                                                [ASPECT_ROOT] = "on rank 0",
                                                [ASPECT_HIGHEST] = "on the rank with the most",
                                                [ASPECT_LOWEST] = "on the rank with the least",
                                                [ASPECT_TOTAL] = "on all ranks",
                                                [ASPECT_MEAN] = "per rank, on average"};
    int axis = axis_of(training);
    json_t *points = json_array();
    for (size_t i = 0; i < training->run_count; i++)
        json_array_append_new(points,
                              point(training->runs[i], axis, value_in(training->runs[i], shown)));
    const char *call = shown->feature->call;
    return json_pack("{s:s, s:s*, s:s, s:s, s:s, s:o, s:o}", "title", call ? call : "A branch",
                     "where", html_place(&sheet->page, shown->where), "unit", deviation_unit(shown),
                     "scope", scopes[shown->aspect], "axis", axis < 0 ? "ranks" : "size", "points",
                     points, "now", point(training->target, axis, shown->observed));
}

static void add_deviations(json_t *charts, const sheet_t *sheet, const outlook_t *outlook)
{
    for (size_t i = 0; i < outlook->deviation_count && i < DEVIATION_LIMIT; i++) {
        const deviation_t *deviation = &outlook->deviations[i];
        if (deviation->finding == 0)
            break;
        json_t *chart = feature_chart(sheet, &outlook->training, deviation);
        report_json_set(chart, "predicted", html_figure(deviation->predicted));
        report_json_set(chart, "curve", json_string(deviation->curve));
        json_array_append_new(charts, chart);
    }
}

static bool has_deviated(const outlook_t *outlook, const feature_t *feature)
{
    for (size_t i = 0; i < outlook->deviation_count && outlook->deviations[i].finding != 0; i++)
        if (outlook->deviations[i].feature->identity == feature->identity)
            return true;
    return false;
}

static int by_observed(const void *left, const void *right)
{
    const deviation_t *a = left, *b = right;
    return a->observed != b->observed ? ORDER(b->observed, a->observed)
                                      : ORDER(a->feature->identity, b->feature->identity);
}

/* The calls that move data most often. */
static void add_busiest(json_t *charts, const sheet_t *sheet, const outlook_t *outlook)
{
    const census_t *census = outlook->training.target;
    deviation_t *plain = NULL;
    size_t count = 0;
    for (size_t i = 0; i < census->features.count; i++) {
        const feature_t *feature = map_at(&census->features, i);
        if (feature->part == PART_LOCAL || feature->part == PART_BLOCK ||
            has_deviated(outlook, feature))
            continue;
        deviation_t shown = {.feature = feature, .where = feature->where, .aspect = ASPECT_MEAN};
        shown.observed = value_in(census, &shown);
        if (shown.observed > 1)
            HEAP_PUSH(plain, count) = shown;
    }
    heap_sort(plain, count, sizeof(*plain), by_observed);
    for (size_t i = 0; i < count && json_array_size(charts) < CHART_LIMIT; i++)
        json_array_append_new(charts, feature_chart(sheet, &outlook->training, &plain[i]));
    free(plain);
}

static json_t *time_point(const summary_t *summary, bool in_mpi)
{
    const spread_t *shares = &summary->profile.shares;
    double share = !in_mpi ? 1 : shares->samples > 0 ? spread_mean(shares) / SHARE_WHOLE : NAN;
    return json_pack("[I, o]", (json_int_t)world_size(&summary->world),
                     html_figure(share * (double)summary->world.elapsed_ns));
}

static void add_times(json_t *charts, const sheet_t *sheet, bool in_mpi)
{
    const study_t *study = &sheet->view->run->study;
    json_t *points = json_array();
    bool other_sizes = false;
    for (size_t i = 0; i < study->baseline_count; i++) {
        const summary_t *summary = study->baselines[i].summary;
        other_sizes |= world_size(&summary->world) != world_size(&sheet->summary->world);
        json_array_append_new(points, time_point(summary, in_mpi));
    }
    if (other_sizes && (!in_mpi || sheet->summary->profile.shares.samples > 0))
        json_array_append_new(
            charts,
            json_pack("{s:s, s:s, s:s, s:s, s:O, s:o}", "title",
                      in_mpi ? "In MPI" : "The whole run", "unit", "time", "scope",
                      in_mpi ? "per rank, on average" : "on the slowest rank", "axis", "ranks",
                      "points", points, "now", time_point(sheet->summary, in_mpi)));
    json_decref(points);
}

json_t *html_curves(const sheet_t *sheet)
{
    const scale_t *scale = summary_peek(sheet->summary, &method_scale);
    json_t *charts = json_array();
    if (scale->outlook != NULL) {
        add_deviations(charts, sheet, scale->outlook);
        add_busiest(charts, sheet, scale->outlook);
    }
    add_times(charts, sheet, false);
    add_times(charts, sheet, true);
    return html_unless_empty(charts);
}
