/* Gathers the data of the run and its jobs, and writes the page around it. */
#include "tool/report/writers/html/html.h"

#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    JOB_LIMIT = 6,
    PROGRAM_LIMIT = 3,
    MARK_LIMIT = 8,
    NOTE_LIMIT = 10,
};

static const unsigned char shell[] = {
#include "html_page.inc"
    0};
static const char slot[] = "\"DATA\"";

json_t *html_figure(double value)
{
    if (!isfinite(value))
        return json_null();
    return fabs(value) >= 1000 && fabs(value) < 0x1p53 ? json_integer(llround(value))
                                                       : json_real(value);
}

/* A finding on all ranks points at none. */
static ranks_t suspects_of(const run_t *run, size_t index)
{
    uint32_t size = world_size(&run->jobs.items[index]->summary.world);
    ranks_t suspects = {0};
    for (size_t i = 0; i < run->findings.count; i++) {
        const finding_t *finding = &run->findings.items[i];
        if (finding->job != index + 1 || strcmp(finding->kind, "incomplete") == 0)
            continue;
        if (ranks_size(&suspects) + ranks_size(&finding->ranks) < size)
            ranks_merge(&suspects, &finding->ranks);
        /* Lesser findings must not crowd out the first. */
        if (ranks_size(&suspects) >= MARK_LIMIT || finding->severity == STRATA_ERROR)
            break;
    }
    return suspects;
}

static json_t *marks_of(const ranks_t *suspects)
{
    json_t *marks = json_array();
    RANKS_EACH (rank, suspects) {
        if (json_array_size(marks) == MARK_LIMIT)
            break;
        json_array_append_new(marks, json_integer(rank));
    }
    return marks;
}

static const char *name_of(const world_t *world, pool_t *pool)
{
    const program_t **programs = world_programs(world);
    size_t count = world->programs.count;
    char *text = heap_format("%s", count == 0 ? "a program" : "");
    for (size_t i = 0; i < count && i < PROGRAM_LIMIT; i++)
        heap_append(&text, "%s%s", i > 0 ? ", " : "", basename(programs[i]->path));
    heap_append(&text, "%s", count > PROGRAM_LIMIT ? " and others" : "");
    free(programs);
    return pool_take(pool, text);
}

static json_t *tools_of(const world_t *world)
{
    json_t *tools = json_array();
    for (size_t i = 0; i < world->chain_length; i++)
        json_array_append_new(tools, json_string(basename(world->chain[i].name)));
    return tools;
}

static json_t *checked_of(const coverage_t *coverage, const page_t *page)
{
    json_t *checked = json_array();
    for (size_t i = 0; i < coverage->rows.count; i++) {
        const covered_t *row = map_at(&coverage->rows, i);
        json_array_append_new(checked, json_sprintf("%s of %s %s", page_count(page, row->checked),
                                                    page_count(page, row->checked + row->unchecked),
                                                    row->what));
    }
    return checked;
}

static json_t *job_data(const view_t *view, const page_t *page, size_t index)
{
    static const struct {
        const char *key;
        json_t *(*gather)(const sheet_t *sheet);
    } parts[] = {{"stacks", html_stacks},   {"graphs", html_graphs}, {"flows", html_flows},
                 {"regions", html_regions}, {"heat", html_heat},     {"matrix", html_matrix},
                 {"profile", html_profile}, {"curves", html_curves}};
    const job_t *job = view->run->jobs.items[index];
    const world_t *world = &job->summary.world;
    sheet_t sheet = {view, *page, &job->summary, suspects_of(view->run, index)};
    json_t *data = json_pack(
        "{s:I, s:s, s:s, s:b, s:I, s:o, s:s*, s:f, s:o, s:o, s:o, s:o}", "number",
        (json_int_t)index + 1, "name", name_of(world, page->pool), "outcome",
        outcome_name(job->outcome), "spawned", world->spawned, "ranks",
        (json_int_t)world_size(world), "nodes", report_json_number(world->nodes), "mpi", world->mpi,
        "ns", (double)world->elapsed_ns, "started", report_json_number(world->started_ns / 1000000),
        "tools", tools_of(world), "checked", checked_of(&job->summary.coverage, page), "suspects",
        marks_of(&sheet.suspects));
    for (size_t i = 0; i < sizeof(parts) / sizeof(*parts); i++)
        report_json_set(data, parts[i].key, parts[i].gather(&sheet));
    ranks_free(&sheet.suspects);
    return data;
}

/* Those of the first findings, then the latest that was launched, then the latest. */
static json_t *jobs_data(const view_t *view, const page_t *page)
{
    const run_t *run = view->run;
    size_t *wanted = NULL, count = 0;
    for (size_t i = 0; i < run->findings.count; i++)
        if (run->findings.items[i].job > 0)
            HEAP_PUSH(wanted, count) = run->findings.items[i].job - 1;
    HEAP_PUSH(wanted, count) = jobs_latest_launched(&run->jobs);
    for (size_t i = run->jobs.count; i-- > 0;)
        HEAP_PUSH(wanted, count) = i;

    json_t *jobs = json_array();
    bool *taken = heap_zeroed(run->jobs.count * sizeof(bool));
    for (size_t i = 0; i < count && json_array_size(jobs) < JOB_LIMIT; i++) {
        if (!taken[wanted[i]])
            json_array_append_new(jobs, job_data(view, page, wanted[i]));
        taken[wanted[i]] = true;
    }
    free(taken);
    free(wanted);
    return jobs;
}

/* No name may end the script element, or start a comment in it. JSON has '<' only in strings. */
static int write_escaped(const char *text, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '<')
            fputs("\\u003c", out);
        else
            fputc(text[i], out);
    }
    return 0;
}

bool report_html_write(const view_t *view, FILE *out)
{
    const run_t *run = view->run;
    page_t page = {.pool = run->pool, .detail = DETAIL_ALL};
    json_t *notes = json_array();
    for (size_t i = 0; i < run->note_count && i < NOTE_LIMIT; i++)
        json_array_append_new(notes, json_string(run->notes[i]));
    json_t *data = json_pack(
        "{s:s, s:o, s:o, s:o, s:o, s:o}", "version", STRATA_VERSION, "findings",
        html_findings(view, &page), "findingCount", report_json_number(run->findings.count), "jobs",
        jobs_data(view, &page), "jobCount", report_json_number(run->jobs.count), "notes", notes);

    const char *text = (const char *)shell, *place = strstr(text, slot);
    fwrite(text, 1, (size_t)(place - text), out);
    int failed = json_dump_callback(data, write_escaped, out,
                                    JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(4));
    fputs(place + strlen(slot), out);
    json_decref(data);
    return failed == 0;
}
