/* Sorts processes into parts of jobs, and merges the parts. The job's ID is not enough, as
 * launchers reuse theirs. */
#include "tool/report/run/jobs.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static const uint64_t second_ns = 1000000000;

enum {
    PERIOD_SECONDS = 16 /* no launcher gives other nodes the same ID again so soon */
};

static void job_free(job_t *job)
{
    summary_free(&job->summary);
    ranks_free(&job->missing);
    free(job->files);
    free(job);
}

static job_t *find_part(const jobs_t *parts, uint64_t id, const process_t *process)
{
    for (size_t i = parts->count; i-- > 0;) {
        job_t *part = parts->items[i];
        if (part->key.id == id && process == NULL)
            return part;
        if (part->key.id == id && part->launcher == process->record.launcher)
            return ranks_contain(&part->summary.world.present, process->rank) ? NULL : part;
    }
    return NULL;
}

job_t *jobs_part_for(jobs_t *parts, uint64_t id, const process_t *process)
{
    job_t *part = find_part(parts, id, process);
    if (part != NULL)
        return part;
    part = heap_zeroed(sizeof(*part));
    part->key.id = id;
    part->started_ns = UINT64_MAX;
    if (process != NULL) {
        part->key.run = process->record.run;
        part->launcher = process->record.launcher;
        part->started_ns = process->record.started_ns - process->record.clock_lead * second_ns;
    }
    HEAP_PUSH(parts->items, parts->count) = part;
    return part;
}

/* A node that is told of no run, and finds its directory unmarked, names the run after the job. */
static bool names_no_run(const job_t *job)
{
    return job->key.run == job->key.id || job->summary.world.processes == 0;
}

bool job_can_join(const job_t *job, const job_t *part)
{
    const world_t *a = &job->summary.world, *b = &part->summary.world;
    return job->key.id == part->key.id &&
           (job->key.run == part->key.run || names_no_run(job) || names_no_run(part)) &&
           (a->size == b->size || a->size == 0 || b->size == 0) &&
           !ranks_overlap(&a->present, &b->present);
}

void job_join(job_t *job, job_t **part)
{
    job_t *from = *part;
    if (names_no_run(job) && from->summary.world.processes > 0)
        job->key.run = from->key.run;
    job->started_ns = MIN(job->started_ns, from->started_ns);
    job->at_home |= from->at_home;
    for (size_t i = 0; i < from->file_count; i++)
        HEAP_PUSH(job->files, job->file_count) = from->files[i];
    summary_merge(&job->summary, &from->summary);
    job_free(from);
    *part = NULL;
}

/* Two launchers on one node are two launches, unless they ran different ranks at the same time:
 * then one machine was listed under several names. */
static void join_simultaneous(jobs_t *parts)
{
    size_t kept = 0;
    for (size_t i = 0; i < parts->count; i++) {
        job_t *first = parts->items[i];
        for (size_t k = i + 1; first != NULL && k < parts->count; k++) {
            const job_t *second = parts->items[k];
            if (second != NULL && second->summary.world.present.count > 0 &&
                second->summary.world.started_ns <= first->summary.world.saved_ns &&
                first->summary.world.started_ns <= second->summary.world.saved_ns &&
                job_can_join(first, second))
                job_join(first, &parts->items[k]);
        }
        if (first != NULL)
            parts->items[kept++] = first;
    }
    parts->count = kept;
}

void jobs_absorb(jobs_t *jobs, jobs_t *parts, const char *file, uint64_t home)
{
    join_simultaneous(parts);
    for (size_t i = 0; i < parts->count; i++) {
        job_t *part = parts->items[i];
        for (size_t k = 0; k < parts->count; k++) {
            const job_key_t *other = &parts->items[k]->key;
            bool alike = other->id == part->key.id && other->run == part->key.run;
            part->key.launches += alike;
            part->key.launch += alike && k < i;
        }
        part->key.size = part->summary.world.size;
        part->key.period = part->started_ns / second_ns / PERIOD_SECONDS;
        part->at_home = home != 0 && part->key.run == home;
        HEAP_PUSH(part->files, part->file_count) = file;
    }
    jobs_merge(jobs, parts);
}

void jobs_merge(jobs_t *into, jobs_t *from)
{
    for (size_t k = 0; k < from->count; k++) {
        job_t **part = &from->items[k];
        for (size_t i = 0; *part != NULL && i < into->count; i++)
            if (memcmp(&into->items[i]->key, &(*part)->key, sizeof(job_key_t)) == 0 &&
                job_can_join(into->items[i], *part))
                job_join(into->items[i], part);
        if (*part != NULL)
            HEAP_PUSH(into->items, into->count) = *part;
    }
    free(from->items);
    *from = (jobs_t){0};
}

static void archive_file(archive_t *archive, void *item, void *context)
{
    (void)context;
    archive_name(archive, item);
}

static void archive_job(archive_t *archive, void *item, void *context)
{
    (void)context;
    if (archive->reading)
        *(job_t **)item = heap_zeroed(sizeof(job_t));
    job_t *job = *(job_t **)item;
    uint64_t *const numbers[] = {&job->key.id,     &job->key.run,      &job->key.size,
                                 &job->key.launch, &job->key.launches, &job->key.period,
                                 &job->started_ns};
    for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++)
        ARCHIVE_NUMBER(archive, *numbers[i]);
    ARCHIVE_NUMBER(archive, job->at_home);
    ARCHIVE_ARRAY(archive, job->files, job->file_count, archive_file, NULL);
    summary_archive(archive, &job->summary);
}

void jobs_archive(archive_t *archive, jobs_t *jobs)
{
    ARCHIVE_ARRAY(archive, jobs->items, jobs->count, archive_job, NULL);
}

size_t jobs_latest_launched(const jobs_t *jobs)
{
    size_t index = jobs->count - 1;
    while (index > 0 && jobs->items[index]->summary.world.spawned)
        index--;
    return index;
}

void jobs_free(jobs_t *jobs)
{
    for (size_t i = 0; i < jobs->count; i++)
        job_free(jobs->items[i]);
    free(jobs->items);
}
