/* Writes the opening of the text report: what happened, where, and what to do next. */
#include "tool/report/writers/text_report.h"

#include "tool/report/writers/advice.h"
#include "tool/report/writers/excerpt.h"

#include <string.h>

enum {
    NEIGHBOURS = 2,
};

typedef struct preface {
    page_t *page;
    const view_t *view;
    map_t said; /* the steps and cautions so far */
} preface_t;

/* With --all, each finding stands by itself. */
static bool is_news(preface_t *preface, const char *text)
{
    bool added;
    map_get(&preface->said, text, strlen(text), 1, &added);
    return added || preface->page->detail == DETAIL_ALL;
}

static void write_excerpt(preface_t *preface, const place_t *place, uint32_t radius)
{
    if (place == NULL)
        return;
    const page_t *page = preface->page;
    excerpt_t excerpt = excerpt_of(preface->view, place, radius);
    int digits = snprintf(NULL, 0, "%zu", excerpt.first + excerpt.count - 1);
    for (size_t i = 0; i < excerpt.count; i++) {
        const char *line = excerpt.lines[i];
        bool marked = excerpt.first + i == place->line;
        fputs("    ", page->out);
        page_styled(page, marked ? STYLE_HEADING : STYLE_FAINT,
                    pool_format(page->pool, "%c %*zu |%s%s", marked ? '>' : ' ', digits,
                                excerpt.first + i, line[0] != '\0' ? " " : "", line));
        fputc('\n', page->out);
    }
    if (excerpt.caution != NULL && is_news(preface, excerpt.caution))
        fprintf(page->out, "    (%s)\n", excerpt.caution);
}

static void write_related(const page_t *page, const related_t *related)
{
    fprintf(page->out, "    with %s", related->call != NULL ? related->call : "code");
    if (related->ranks.count > 0)
        fprintf(page->out, " on %s", ranks_phrase(&related->ranks, page->pool));
    if (related->awaited.phrase != NULL)
        fprintf(page->out, " (%s)", related->awaited.phrase);
    if (related->where != NULL)
        fprintf(page->out, ", at %s", page_place(page, related->where, false));
    fputc('\n', page->out);
}

static void write_circumstances(page_t *page, const finding_t *finding, bool first)
{
    /* A module's message is that of the first occurrence, or names no rank. */
    if (finding->precedence == PRECEDENCE_MODULE_ERROR ||
        finding->precedence == PRECEDENCE_MODULE_WARNING) {
        fprintf(page->out, "    on %s", ranks_phrase(&finding->ranks, page->pool));
        if (finding->call != NULL)
            fprintf(page->out, ", in %s", finding->call);
        if (finding->count > 1)
            fprintf(page->out, ", %s", page_counted(page, finding->count, "time"));
        fputc('\n', page->out);
    }
    size_t few = page->squeeze < SQUEEZE_FINDINGS ? 6
                 : first                          ? 3 - (page->squeeze == SQUEEZE_MOST)
                                                  : 1;
    size_t shown = page_limit(page, finding->related_count, few, 8);
    for (size_t i = 0; i < shown; i++)
        write_related(page, &finding->related[i]);
    if (shown < finding->related_count)
        fprintf(page->out, "    and %s\n",
                page_counted(page, finding->related_count - shown, "more call"));
    if (finding->blame == STRATA_BLAME_LIBRARY)
        fputs("    the fault is in a library, not in the program\n", page->out);
    for (size_t i = 0; page->detail == DETAIL_ALL && i < finding->file_count; i++)
        fprintf(page->out, "    file %s\n", finding->files[i]);
}

/* A command has a line of its own, which is never broken, so that it can be pasted. */
static void write_advice(preface_t *preface, const finding_t *finding)
{
    static const char label[] = "    next:";
    const page_t *page = preface->page;
    advice_t advice = advice_for(preface->view, finding);
    for (const next_step_t *step = advice.steps; step < advice.steps + advice.count; step++) {
        if (!is_news(preface, step->command != NULL ? step->command : step->text))
            continue;
        page_styled(page, STYLE_ADVICE, label);
        page_paragraph(
            page, strlen(label),
            pool_format(page->pool, " %s%s", step->text, step->command != NULL ? ":" : ""));
        if (step->command != NULL)
            fprintf(page->out, "          %s\n", step->command);
    }
}

static void write_finding(preface_t *preface, const finding_t *finding)
{
    page_t *page = preface->page;
    const run_t *run = preface->view->run;
    const char *label =
        pool_format(page->pool, "%s: %s:", finding_severity_name(finding), finding->kind);
    page_styled(page, finding->severity == STRATA_ERROR ? STYLE_ERROR : STYLE_WARNING, label);
    const char *job = run->jobs.count > 1 && finding->job > 0
                          ? pool_format(page->pool, " job %zu:", finding->job)
                          : "";
    page_paragraph(page, strlen(label), pool_format(page->pool, "%s %s", job, finding->message));

    bool first = finding == run->findings.items;
    bool in_full = first || page->squeeze < SQUEEZE_FINDINGS;
    if (finding->where != NULL)
        fprintf(page->out, "    at %s\n", page_place(page, finding->where, false));
    if (in_full)
        write_excerpt(
            preface, finding->where,
            (first && page->squeeze < SQUEEZE_MOST) || page->detail == DETAIL_ALL ? NEIGHBOURS : 0);
    write_circumstances(page, finding, first);
    if (in_full)
        write_advice(preface, finding);
    page->shortened |= !in_full;
}

void report_text_findings(page_t *page, const view_t *view)
{
    const findings_t *findings = &view->run->findings;
    preface_t preface = {page, view, {0}};
    size_t most = page->squeeze == SQUEEZE_MOST ? 2 : page->detail == DETAIL_BRIEF ? 3 : 5;
    size_t shown = page_limit(page, findings->count, most, most);
    for (size_t i = 0; i < shown; i++) {
        write_finding(&preface, &findings->items[i]);
        if (i == 0 || i + 1 == findings->count || page->squeeze < SQUEEZE_FINDINGS)
            fputc('\n', page->out);
    }
    if (shown < findings->count)
        fprintf(page->out, "and %s\n\n",
                page_counted(page, findings->count - shown, "more finding"));
    map_free(&preface.said);
}
