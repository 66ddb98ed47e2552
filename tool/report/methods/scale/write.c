/* The method's part of the text and of the JSON report: what was predicted, and the ranking. */
#include "tool/report/base/heap.h"
#include "tool/report/methods/scale/scale.h"
#include "tool/report/writers/json_report.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    COLUMNS = 7,
    JSON_LIMIT = 1000,
};

static size_t feature_count(const outlook_t *outlook)
{
    return outlook->predicted_count + outlook->pruned + outlook->timed;
}

static bool breaks_trend(const trend_t *trend)
{
    return trend->distance > trend->limit;
}

/* NULL for one that is part of a finding. */
static const char *excuse_of(const deviation_t *deviation)
{
    if (deviation->finding != 0)
        return NULL;
    return deviation->excuse != NULL ? deviation->excuse : "too little by itself";
}

static const char *scope_of(const deviation_t *deviation)
{
    return deviation->aspect == ASPECT_TOTAL  ? "total"
           : deviation->aspect == ASPECT_MEAN ? "mean"
                                              : "rank";
}

static const char *figure(const page_t *page, double value)
{
    return value < 100 ? pool_format(page->pool, "%.3g", value)
                       : page_count(page, (uint64_t)fmin(value + 0.5, 0x1p62));
}

static void write_ranking(const outlook_t *outlook, page_t *page)
{
    size_t found = 0;
    while (found < outlook->deviation_count && outlook->deviations[found].finding != 0)
        found++;
    size_t rows = page_limit(page, outlook->deviation_count, 0, MIN(found, 5));
    if (rows == 0)
        return;
    static const char *const heading[COLUMNS] = {"Feature", "Predicted", "Observed", "Per",
                                                 "Curve",   "Finding",   "Where"};
    const char **cells = heap_zeroed((rows + 1) * COLUMNS * sizeof(*cells)), **cell = cells;
    for (size_t i = 0; i < COLUMNS; i++)
        *cell++ = heading[i];
    for (const deviation_t *row = outlook->deviations; row < outlook->deviations + rows; row++) {
        const char *call = row->feature->call;
        *cell++ = pool_format(page->pool, "%s %s", call ? call : "branch", deviation_unit(row));
        *cell++ = figure(page, row->predicted);
        *cell++ = figure(page, row->observed);
        *cell++ = row->aspect == ASPECT_TOTAL ? "run" : "rank";
        *cell++ = row->curve;
        *cell++ = row->finding != 0 ? page_count(page, row->finding) : excuse_of(row);
        *cell++ = row->where != NULL ? page_place(page, row->where, true) : "-";
    }
    page_table(page, "lrrllll", cells, rows + 1);
    free(cells);
}

static void write_limits(const outlook_t *outlook, const page_t *page)
{
    char *text =
        heap_format("Scaling: extrapolated %.3gx, from %s. Of %s, %s were predicted, %s pruned as "
                    "unpredictable, and %s depend on timing.",
                    exp2(outlook->reach), training_phrase(&outlook->training, page->pool),
                    page_counted(page, feature_count(outlook), "feature"),
                    page_count(page, outlook->predicted_count), page_count(page, outlook->pruned),
                    page_count(page, outlook->timed));
    size_t aside = 0;
    for (size_t i = 0; i < outlook->deviation_count; i++)
        aside += outlook->deviations[i].finding == 0;
    if (aside > 0)
        heap_append(&text, " %s set aside.", page_counted(page, aside, "deviation"));
    if (outlook->blocks == 0)
        heap_append(&text, " No branches were compared.");
    if (!outlook->whole)
        heap_append(&text, " The run has not finished, so counts that are too low say nothing.");
    page_paragraph(page, 0, pool_take(page->pool, text));
}

static void write_trend(const outlook_t *outlook, const page_t *page)
{
    const trend_t *trend = &outlook->trend;
    if (trend->known)
        page_paragraph(page, 0,
                       pool_format(page->pool,
                                   "Trend: the run as a whole %s it (distance %.1f, limit %.1f, "
                                   "canonical correlation %.3f).",
                                   breaks_trend(trend) ? "breaks" : "follows", trend->distance,
                                   trend->limit, trend->correlation));
    else
        page_paragraph(page, 0,
                       pool_format(page->pool, "Trend: not tested, as %s.", trend->obstacle));
}

void scale_text(const void *state, page_t *page)
{
    const scale_t *scale = state;
    const outlook_t *outlook = scale->outlook;
    if (outlook == NULL && scale->census.ranks.count > 0)
        page_paragraph(
            page, 0,
            "Scaling: recorded. To check a run, name four or more of other sizes with --baseline.");
    if (outlook == NULL)
        return;
    fputc('\n', page->out);
    write_limits(outlook, page);
    write_trend(outlook, page);
    write_ranking(outlook, page);
}

static json_t *deviation_object(const deviation_t *deviation)
{
    static const char *const changes[] = {[CHANGE_APPEARED] = "appeared",
                                          [CHANGE_ROSE] = "rose",
                                          [CHANGE_FELL] = "fell",
                                          [CHANGE_VANISHED] = "vanished"};
    json_t *object = json_pack(
        "{s:s*, s:s, s:s, s:s, s:o, s:f, s:f, s:s, s:b, s:s*}", "call", deviation->feature->call,
        "unit", deviation_unit(deviation), "of", scope_of(deviation), "change",
        changes[deviation->change], "ranks", report_json_ranks(&deviation->ranks), "predicted",
        deviation->predicted, "observed", deviation->observed, "curve", deviation->curve, "exact",
        deviation->fit != FIT_APPROXIMATE, "set_aside", excuse_of(deviation));
    report_json_set(object, "where", report_json_place(deviation->where));
    if (deviation->finding != 0)
        report_json_set(object, "finding", report_json_number(deviation->finding));
    return object;
}

static json_t *baseline_array(const training_t *training)
{
    json_t *array = json_array();
    for (size_t i = 0; i < training->run_count; i++) {
        const controls_t *controls = &training->runs[i]->controls;
        json_t *sizes = json_array();
        for (uint32_t k = 0; k < controls->size_count; k++)
            json_array_append_new(sizes, report_json_number(controls->sizes[k]));
        json_array_append_new(
            array,
            json_pack("{s:o, s:o}", "ranks", report_json_number(controls->ranks), "sizes", sizes));
    }
    return array;
}

void scale_json(const void *state, json_t *document, size_t job)
{
    const outlook_t *outlook = ((const scale_t *)state)->outlook;
    if (outlook == NULL)
        return;
    json_t *deviations = json_array();
    for (size_t i = 0; i < MIN(outlook->deviation_count, JSON_LIMIT); i++)
        json_array_append_new(deviations, deviation_object(&outlook->deviations[i]));
    json_t *object = json_pack(
        "{s:o, s:f, s:o, s:o, s:o, s:o, s:o, s:o}", "baselines", baseline_array(&outlook->training),
        "extrapolation", exp2(outlook->reach), "features",
        report_json_number(feature_count(outlook)), "branches", report_json_number(outlook->blocks),
        "predicted", report_json_number(outlook->predicted_count), "pruned",
        report_json_number(outlook->pruned), "timing", report_json_number(outlook->timed),
        "deviations", deviations);
    const trend_t *trend = &outlook->trend;
    if (trend->known)
        report_json_set(object, "trend",
                        json_pack("{s:b, s:f, s:f, s:f, s:o}", "broken", breaks_trend(trend),
                                  "distance", trend->distance, "limit", trend->limit, "correlation",
                                  trend->correlation, "directions",
                                  report_json_number(trend->directions)));
    else
        report_json_set(object, "trend", json_pack("{s:s}", "untested", trend->obstacle));
    if (job != 0)
        report_json_set(object, "job", report_json_number(job));
    json_array_append_new(method_json_array(document, "scale"), object);
}
