/* The last step: outcomes and findings for each job, and what the directory as a whole lacks. */
#include "tool/report/run/run.h"

#include "tool/report/base/heap.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAMED_FILES = 3
};

static void describe_file(const damaged_file_t *file, char **text)
{
    const damage_t *damage = &file->damage;
    heap_append(text, "%s ", file->name);
    if (file->strayed)
        heap_append(text, "holds records of another run, which are left out");
    else if (damage->error != 0)
        heap_append(text, "cannot be read (%s)",
                    damage->error == EINVAL ? "not a regular file" : strerror(damage->error));
    else if (damage->empty)
        heap_append(text, "is empty, as on a full disk");
    else if (damage->newer_format > 0)
        heap_append(text, "holds records of format %u, which needs a newer Strata (this reads %d)",
                    damage->newer_format, RECORD_FORMAT);
    else if (damage->oversized > 0)
        heap_append(text, "holds a frame above the limit of %d MiB", RECORD_PAYLOAD_LIMIT >> 20);
    else if (damage->bytes > 0)
        heap_append(text, "is damaged (%ju bytes are unusable)",
                    (uintmax_t)(damage->bytes + damage->cut_bytes));
    else
        heap_append(text, "is cut short");
}

const char *run_describe_file(const run_t *run, const damaged_file_t *file)
{
    char *text = NULL;
    describe_file(file, &text);
    return pool_take(run->pool, text);
}

const char *run_describe_damage(const run_t *run)
{
    char *text = heap_format("%s", "");
    for (size_t i = 0; i < run->damaged_count && i < NAMED_FILES; i++) {
        heap_append(&text, "%s", i > 0 ? "; " : "");
        describe_file(&run->damaged[i], &text);
    }
    if (run->damaged_count > NAMED_FILES)
        heap_append(&text, "; and %zu more", run->damaged_count - NAMED_FILES);
    return pool_take(run->pool, text);
}

static void add_damage(run_t *run, const ranks_t *missing, const ranks_t *unended)
{
    const char *message = run_describe_damage(run);
    if (unended->count > 0)
        message = pool_format(run->pool, "%s; the last records of %s may be lost", message,
                              ranks_phrase(unended, run->pool));
    if (missing->count > 0)
        message = pool_format(run->pool, "%s; there is no record of %s", message,
                              ranks_phrase(missing, run->pool));
    finding_t *finding =
        findings_add_incomplete(&run->findings, PRECEDENCE_DAMAGE, missing, message);
    ranks_merge(&finding->ranks, unended);
    finding->count = run->damaged_count;
    for (size_t i = 0; i < run->damaged_count; i++)
        HEAP_PUSH(finding->files, finding->file_count) = run->damaged[i].name;
}

static void add_missing(run_t *run, const job_t *job)
{
    static const char *const causes[] = {
        [OUTCOME_FINISHED] = "ran without Strata or could not write",
        [OUTCOME_RUNNING] = "has not reached MPI_Init or runs without Strata",
        [OUTCOME_KILLED] = "ended before MPI_Init or ran without Strata",
        [OUTCOME_HUNG] = "has not reached MPI_Init or runs without Strata",
        [OUTCOME_CRASHED] = "ended before MPI_Init or ran without Strata",
    };
    inventory_t lost = inventory_lost(&run->files, run->path);
    size_t count = lost.entries.count;
    const char *cause =
        pool_format(run->pool, "a node's file is missing, or a program %s", causes[job->outcome]);
    if (count > 0)
        cause = pool_format(run->pool, "%s is missing%s",
                            pool_text(run->pool, inventory_at(&lost, 0)->name),
                            count > 1 ? pool_format(run->pool, ", and %zu more", count - 1) : "");
    finding_t *finding =
        findings_add_incomplete(&run->findings, PRECEDENCE_GAP, &job->missing,
                                pool_format(run->pool, "there is no record of %s: %s",
                                            ranks_phrase(&job->missing, run->pool), cause));
    for (size_t i = 0; i < count; i++)
        HEAP_PUSH(finding->files, finding->file_count) =
            pool_text(run->pool, inventory_at(&lost, i)->name);
    inventory_free(&lost);
}

/* Where all others got through MPI_Finalize, it is the files that lost their ends, not the ranks.
 */
static bool only_files_were_cut(const job_t *job, const ranks_t *unended)
{
    const ending_t *ending = &job->summary.ending;
    ranks_t unexplained = ranks_outside(&ending->fates[FATE_VANISHED].ranks, unended);
    bool explained = unended->count > 0 && unexplained.count == 0;
    ranks_free(&unexplained);
    return explained && job->outcome == OUTCOME_KILLED &&
           ending->fates[FATE_FINALIZED].processes > 0 &&
           ending->fates[FATE_TERMINATED].processes == 0;
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(((const damaged_file_t *)a)->name, ((const damaged_file_t *)b)->name);
}

/* With every rank's record at hand, a summary that is of no use is no loss. */
static void count_files(run_t *run)
{
    run->file_count = run->files.entries.count;
    heap_sort(run->damaged, run->damaged_count, sizeof(damaged_file_t), by_name);
    if (run->bad_summary.name == NULL)
        return;
    run->file_count++;
    bool whole = run->jobs.count > 0;
    for (size_t i = 0; i < run->jobs.count; i++) {
        const world_t *world = &run->jobs.items[i]->summary.world;
        whole &= ranks_size(&world->present) == world_size(world);
    }
    if (!whole) {
        HEAP_PUSH(run->damaged, run->damaged_count) = run->bad_summary;
        return;
    }
    run->summary_note = pool_format(run->pool, "the %s, so the node files were read",
                                    run_describe_file(run, &run->bad_summary));
}

void run_settle(run_t *run)
{
    jobs_t strays = {0};
    map_t files = {0};
    jobs_settle(&run->jobs, &strays);
    for (size_t i = 0; i < strays.count; i++)
        for (size_t k = 0; k < strays.items[i]->file_count; k++)
            *(const char **)map_get(&files, &strays.items[i]->files[k], sizeof(char *),
                                    sizeof(char *), NULL) = strays.items[i]->files[k];
    for (size_t i = 0; i < run->damaged_count; i++) {
        const char **name = map_find(&files, &run->damaged[i].name, sizeof(char *));
        if (name != NULL) {
            run->damaged[i].strayed = true;
            *name = NULL;
        }
    }
    for (size_t i = 0; i < files.count; i++)
        if (*(const char **)map_at(&files, i) != NULL)
            HEAP_PUSH(run->damaged, run->damaged_count) =
                (damaged_file_t){.name = *(const char **)map_at(&files, i), .strayed = true};
    map_free(&files);
    jobs_free(&strays);
}

static void add_notes_on_lines(run_t *run)
{
    const place_t **places = NULL;
    size_t count = 0;
    for (size_t i = 0; i < run->findings.count; i++) {
        const finding_t *finding = &run->findings.items[i];
        HEAP_PUSH(places, count) = finding->where;
        for (size_t k = 0; k < finding->related_count; k++)
            HEAP_PUSH(places, count) = finding->related[k].where;
    }
    run->notes = symbols_notes(run->symbols, places, count, &run->note_count);
    free((void *)places);
}

void run_conclude(run_t *run)
{
    run_settle(run);
    count_files(run);

    /* With several jobs, nothing says whose ranks a damaged file held. */
    bool damage_explains = run->damaged_count > 0 && run->jobs.count == 1;
    ranks_t unended = {0};
    for (size_t i = 0; damage_explains && i < run->damaged_count; i++)
        ranks_merge(&unended, &run->damaged[i].unended);

    for (size_t i = 0; i < run->jobs.count; i++) {
        job_t *job = run->jobs.items[i];
        size_t first = run->findings.count;
        findings_t found = {0};
        job->outcome = summary_conclude(&job->summary, &found, &run->study);
        bool cut = only_files_were_cut(job, &unended);
        job->outcome = cut ? OUTCOME_FINISHED : job->outcome;
        for (size_t k = 0; k < found.count; k++) {
            if (cut && found.items[k].precedence == PRECEDENCE_KILL)
                finding_free(&found.items[k]);
            else
                HEAP_PUSH(run->findings.items, run->findings.count) = found.items[k];
        }
        free(found.items);
        job->missing =
            ranks_complement(&job->summary.world.present, world_size(&job->summary.world));
        if (job->missing.count > 0 && !damage_explains)
            add_missing(run, job);
        const ranks_t *suspects = ending_suspects(&job->summary.ending);
        if (suspects != NULL && job->outcome == OUTCOME_KILLED && !damage_explains)
            ranks_merge(&job->missing, suspects);
        for (size_t k = first; k < run->findings.count; k++)
            run->findings.items[k].job = i + 1;
        if (job->outcome > run->outcome)
            run->outcome = job->outcome;
    }
    if (run->damaged_count > 0)
        add_damage(run, damage_explains ? &run->jobs.items[0]->missing : &(ranks_t){0}, &unended);
    ranks_free(&unended);
    findings_sort(&run->findings);
    if (run->symbols != NULL && !run->study.of_baseline)
        add_notes_on_lines(run);
    if (run->summary_note != NULL)
        HEAP_PUSH(run->notes, run->note_count) = run->summary_note;
}
