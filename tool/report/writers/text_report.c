/* Writes the frame of the text report: the findings, the jobs and the notes. */
#include "tool/report/writers/text_report.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>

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

static void write_finding(page_t *page, const finding_t *finding, bool several_jobs)
{
    const char *label =
        pool_format(page->pool, "%s: %s:", finding_severity_name(finding), finding->kind);
    page_styled(page, finding->severity == STRATA_ERROR ? STYLE_ERROR : STYLE_WARNING, label);
    const char *job =
        several_jobs && finding->job > 0 ? pool_format(page->pool, " job %zu:", finding->job) : "";
    page_paragraph(page, strlen(label), pool_format(page->pool, "%s %s", job, finding->message));

    if (finding->where != NULL)
        fprintf(page->out, "    at %s\n", page_place(page, finding->where, false));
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
    size_t shown = page_limit(page, finding->related_count, 6, 8);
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

static void write_findings(page_t *page, const run_t *run)
{
    size_t count = run->findings.count, shown = page_limit(page, count, 3, 5);
    for (size_t i = 0; i < shown; i++)
        write_finding(page, &run->findings.items[i], run->jobs.count > 1);
    if (shown < count)
        fprintf(page->out, "and %s\n", page_counted(page, count - shown, "more finding"));
    if (count > 0)
        fputc('\n', page->out);
}

static const char *program_names(page_t *page, const world_t *world)
{
    const program_t **programs = world_programs(world);
    size_t count = world->programs.count, shown = page_limit(page, count, 3, 3);
    char *text = heap_format("%s", count == 0 ? "a program" : "");
    for (size_t i = 0; i < shown; i++) {
        heap_append(&text, "%s%s", i > 0 ? ", " : "", basename(programs[i]->path));
        if (count > 1)
            heap_append(&text, " (%s)", ranks_phrase(&programs[i]->ranks, page->pool));
    }
    heap_append(&text, "%s", shown < count ? " and others" : "");
    free(programs);
    return pool_take(page->pool, text);
}

static void write_headline(page_t *page, const job_t *job, size_t number)
{
    static const char *const verbs[] = {[OUTCOME_FINISHED] = "finished in",
                                        [OUTCOME_RUNNING] = "is still running after",
                                        [OUTCOME_KILLED] = "was killed after",
                                        [OUTCOME_HUNG] = "hung after",
                                        [OUTCOME_CRASHED] = "crashed after"};
    const world_t *world = &job->summary.world;
    const char *label = number > 0 ? pool_format(page->pool, "Job %zu%s: ", number,
                                                 world->spawned ? " (spawned)" : "")
                                   : "";
    page_styled(page, STYLE_HEADING,
                pool_format(page->pool, "%s%s %s %s", label, program_names(page, world),
                            verbs[job->outcome], page_time(page, (double)world->elapsed_ns)));
    fprintf(page->out, ": %s on %s", page_counted(page, world_size(world), "rank"),
            page_counted(page, world->nodes, "node"));
    if (world->mpi != NULL && world->mpi[0] != '\0')
        fprintf(page->out, ", %s", world->mpi);
    fputc('\n', page->out);
}

static void write_chain(const page_t *page, const world_t *world)
{
    if (world->chain_length == 0 || page->detail == DETAIL_BRIEF)
        return;
    char *text = heap_format("Tools:");
    for (size_t i = 0; i < world->chain_length; i++)
        heap_append(&text, "%s %s", i > 0 ? "," : "", basename(world->chain[i].name));
    page_paragraph(page, 0, pool_take(page->pool, text));
}

static void write_coverage(const page_t *page, const coverage_t *coverage)
{
    char *text = NULL;
    for (size_t i = 0; i < coverage->rows.count; i++) {
        const covered_t *row = map_at(&coverage->rows, i);
        heap_append(&text, "%s %s of %s %s",
                    i > 0 ? "," : "Checked:", page_count(page, row->checked),
                    page_count(page, row->checked + row->unchecked), row->what);
        if (row->unchecked > 0)
            heap_append(&text, " (%s unchecked)", page_count(page, row->unchecked));
    }
    if (text != NULL)
        page_paragraph(page, 0, pool_take(page->pool, text));
}

/* After a crash these ranks are no finding, but the reader should know what the figures lack. */
static void write_losses(const page_t *page, const job_t *job)
{
    const ranks_t *vanished = &job->summary.ending.fates[FATE_VANISHED].ranks;
    if (job->outcome == OUTCOME_CRASHED && vanished->count > 0)
        page_paragraph(page, 0,
                       pool_format(page->pool,
                                   "Up to the last %d seconds of %s are lost: no final record.",
                                   RECORD_SAVE_SECONDS, ranks_phrase(vanished, page->pool)));
}

/* To stay near one screen, the latest jobs are listed and one gets its tables: the latest that was
 * launched. */
static void write_jobs(page_t *page, const jobs_t *jobs)
{
    size_t first = jobs->count - page_limit(page, jobs->count, 4, 6);
    size_t chosen = jobs_latest_launched(jobs);

    if (page->detail != DETAIL_ALL && jobs->count > 1) {
        if (first > 0)
            fprintf(page->out, "%s; the latest:\n", page_counted(page, jobs->count, "job"));
        for (size_t i = first; i < jobs->count; i++)
            if (i != chosen)
                write_headline(page, jobs->items[i], i + 1);
        fputc('\n', page->out);
        page->shortened = true;
    }
    for (size_t i = 0; i < jobs->count; i++) {
        const job_t *job = jobs->items[i];
        if (page->detail != DETAIL_ALL && i != chosen)
            continue;
        if (page->detail == DETAIL_ALL && i > 0)
            fputc('\n', page->out);
        write_headline(page, job, jobs->count > 1 ? i + 1 : 0);
        write_chain(page, &job->summary.world);
        write_coverage(page, &job->summary.coverage);
        write_losses(page, job);
        for (const method_t *const *method = methods_all(); *method != NULL; method++)
            if ((*method)->text != NULL)
                (*method)->text(summary_peek(&job->summary, *method), page);
        if (job->outcome != OUTCOME_HUNG || page->detail != DETAIL_BRIEF)
            report_text_profile(page, &job->summary.profile);
    }
}

/* As a shell would need it. */
static const char *quoted(const page_t *page, const char *word)
{
    if (strpbrk(word, " !\"#$&'()*;<>?[\\]`{|}~") == NULL)
        return word;
    char *text = heap_format("'");
    for (; *word != '\0'; word++)
        heap_append(&text, "%.*s", *word == '\'' ? 4 : 1, *word == '\'' ? "'\\''" : word);
    heap_append(&text, "'");
    return pool_take(page->pool, text);
}

void report_text_write(const run_t *run, detail_t detail, FILE *out)
{
    page_t page = page_open(out, detail, run->pool);
    write_findings(&page, run);
    write_jobs(&page, &run->jobs);

    size_t notes = page_limit(&page, run->note_count, 2, 3);
    if (notes > 0 || page.shortened || detail == DETAIL_BRIEF)
        fputc('\n', out);
    for (size_t i = 0; i < notes; i++)
        page_paragraph(&page, 0, pool_format(run->pool, "note: %s", run->notes[i]));
    if (detail == DETAIL_BRIEF)
        fprintf(out, "More: strata report %s\n", quoted(&page, run->directory));
    else if (page.shortened)
        fprintf(out, "Everything: strata report %s --all\n", quoted(&page, run->directory));
}
