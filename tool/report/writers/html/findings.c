/* The findings, each with its source lines and its next steps. */
#include "tool/report/writers/html/html.h"

#include "tool/report/writers/advice.h"
#include "tool/report/writers/excerpt.h"

enum {
    FINDING_LIMIT = 100,
    RELATED_LIMIT = 12,
    NEIGHBOURS = 2,
};

static json_t *excerpt_data(const view_t *view, const place_t *place)
{
    excerpt_t excerpt = excerpt_of(view, place, NEIGHBOURS);
    if (place == NULL)
        return NULL;
    json_t *lines = json_array();
    for (size_t i = 0; i < excerpt.count; i++)
        json_array_append_new(lines, json_string(excerpt.lines[i]));
    return json_pack("{s:o, s:I, s:I, s:s*}", "lines", lines, "first", (json_int_t)excerpt.first,
                     "line", (json_int_t)place->line, "caution", excerpt.caution);
}

static json_t *related_data(const page_t *page, const finding_t *finding)
{
    json_t *calls = json_array();
    for (size_t i = 0; i < finding->related_count && i < RELATED_LIMIT; i++) {
        const related_t *related = &finding->related[i];
        json_array_append_new(calls, json_pack("{s:s*, s:s*, s:s*, s:s*}", "call", related->call,
                                               "ranks", html_ranks(page, &related->ranks),
                                               "awaited", related->awaited.phrase, "where",
                                               html_place(page, related->where)));
    }
    return calls;
}

static json_t *advice_data(const view_t *view, const finding_t *finding)
{
    advice_t advice = advice_for(view, finding);
    json_t *steps = json_array();
    for (const next_step_t *step = advice.steps; step < advice.steps + advice.count; step++)
        json_array_append_new(
            steps, json_pack("{s:s, s:s*}", "text", step->text, "command", step->command));
    return steps;
}

json_t *html_findings(const view_t *view, const page_t *page)
{
    const findings_t *findings = &view->run->findings;
    json_t *array = json_array();
    for (size_t i = 0; i < findings->count && i < FINDING_LIMIT; i++) {
        const finding_t *finding = &findings->items[i];
        json_t *data = json_pack("{s:s, s:s, s:s, s:s, s:s*, s:s*, s:s*}", "severity",
                                 finding_severity_name(finding), "kind", finding->kind, "blame",
                                 finding_blame_name(finding), "message", finding->message, "ranks",
                                 html_ranks(page, &finding->ranks), "call", finding->call, "where",
                                 html_place(page, finding->where));
        report_json_set(data, "job", report_json_number(finding->job));
        report_json_set(data, "count", report_json_number(finding->count));
        report_json_set(data, "excerpt", excerpt_data(view, finding->where));
        report_json_set(data, "related", related_data(page, finding));
        report_json_set(data, "relatedCount", report_json_number(finding->related_count));
        report_json_set(data, "next", advice_data(view, finding));
        json_array_append_new(array, data);
    }
    return array;
}
