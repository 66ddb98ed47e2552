/* Writes the frame of the text report: the jobs and the notes, within one screen. */
#include "tool/report/writers/text_report.h"

#include "tool/report/base/heap.h"
#include "tool/report/writers/shell.h"

#include <stdlib.h>
#include <string.h>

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
    if (world->chain_length == 0 || page->detail != DETAIL_ALL)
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

static void write_sections(page_t *page, const view_t *view, const job_t *job)
{
    write_coverage(page, &job->summary.coverage);
    write_losses(page, job);
    if (job->outcome < OUTCOME_HUNG || view->profile || page->detail == DETAIL_ALL)
        report_text_shares(page, job);
    for (const method_t *const *method = methods_all(); *method != NULL; method++)
        if ((*method)->text != NULL)
            (*method)->text(summary_peek(&job->summary, *method), page);
    report_text_profile(page, job, view->profile);
}

/* To stay near one screen, the latest jobs are listed and one gets its tables: the latest that was
 * launched. */
static void write_jobs(page_t *page, const view_t *view)
{
    const jobs_t *jobs = &view->run->jobs;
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
        if (page->squeeze >= SQUEEZE_SECTIONS && view->run->findings.count > 0)
            page->shortened = true;
        else
            write_sections(page, view, job);
    }
}

static void write_ending(page_t *page, const view_t *view)
{
    const run_t *run = view->run;
    size_t notes = page_limit(page, run->note_count, 2, 3);
    if (notes > 0 || page->shortened || page->detail == DETAIL_BRIEF)
        fputc('\n', page->out);
    for (size_t i = 0; i < notes; i++)
        page_paragraph(page, 0, pool_format(page->pool, "note: %s", run->notes[i]));

    const job_t *job = run->jobs.items[jobs_latest_launched(&run->jobs)];
    bool has_profile = job->summary.profile.layers.count > 0 && run->findings.count == 0;
    if (page->detail == DETAIL_BRIEF)
        fprintf(page->out, "More: strata report %s%s\n", shell_path(run->path, page->pool),
                has_profile ? " --profile" : "");
    else if (page->shortened && has_profile && !view->profile)
        fputs("--profile shows the whole profile, and --all everything.\n", page->out);
    else if (page->shortened)
        fputs("--all shows everything.\n", page->out);
}

static void write_page(page_t page, const view_t *view)
{
    report_text_findings(&page, view);
    write_jobs(&page, view);
    write_ending(&page, view);
}

static bool fits(page_t page, const view_t *view)
{
    char *text = NULL;
    size_t size = 0;
    page.out = open_memstream(&text, &size);
    if (page.out == NULL)
        heap_exhausted();
    write_page(page, view);
    if (fclose(page.out) != 0)
        heap_exhausted();
    size_t height = page_height(text, page.columns);
    free(text);
    return height < page.rows; /* the prompt needs one */
}

bool report_text_write(const view_t *view, FILE *out)
{
    page_t page = page_open(out, view->detail, view->run->pool);
    bool bounded = view->detail != DETAIL_ALL && !view->profile;
    while (bounded && page.squeeze < SQUEEZE_MOST && !fits(page, view))
        page.squeeze++;
    write_page(page, view);
    return true;
}
