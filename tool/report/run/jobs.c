/* Decides which processes form a job. The job's ID is not enough, as launchers reuse theirs. */
#include "tool/report/run/jobs.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>

static void job_free(job_t *job)
{
    summary_free(&job->summary);
    ranks_free(&job->missing);
    free(job);
}

job_t *jobs_part_for(jobs_t *parts, uint64_t id, const process_t *process)
{
    uint64_t launcher = process != NULL ? process->record.launcher : 0;
    for (size_t i = parts->count; i-- > 0;) {
        job_t *part = parts->items[i];
        if (part->id != id || (process != NULL && part->launcher != launcher))
            continue;
        if (process == NULL || !ranks_contain(&part->summary.world.present, process->rank))
            return part;
        break;
    }
    job_t *part = heap_zeroed(sizeof(*part));
    part->id = id;
    part->launcher = launcher;
    HEAP_PUSH(parts->items, parts->count) = part;
    return part;
}

static bool can_join(const job_t *job, const job_t *part)
{
    const world_t *a = &job->summary.world, *b = &part->summary.world;
    return job->id == part->id && (a->size == b->size || a->size == 0 || b->size == 0) &&
           !ranks_overlap(&a->present, &b->present);
}

static void join(job_t *job, job_t **part)
{
    summary_merge(&job->summary, &(*part)->summary);
    job_free(*part);
    *part = NULL;
}

/* Two launchers on one node are two launches, unless they ran different ranks at the same time:
 * then one machine was listed under several names. */
static void join_simultaneous(jobs_t *parts)
{
    for (size_t i = 0; i < parts->count; i++) {
        for (size_t k = i + 1; parts->items[i] != NULL && k < parts->count; k++) {
            job_t *first = parts->items[i], *second = parts->items[k];
            if (second != NULL && second->summary.world.present.count > 0 &&
                second->summary.world.started_ns <= first->summary.world.saved_ns &&
                first->summary.world.started_ns <= second->summary.world.saved_ns &&
                can_join(first, second))
                join(first, &parts->items[k]);
        }
    }
}

static uint64_t start_of(const job_t *job)
{
    return job->summary.world.started_ns;
}

/* How many jobs share this one's ID, and how many of those started before it. */
static size_t count_launches(job_t *const *jobs, size_t count, const job_t *job, size_t *earlier)
{
    size_t launches = 0;
    *earlier = 0;
    for (size_t i = 0; i < count; i++) {
        if (jobs[i] != NULL && jobs[i]->id == job->id) {
            launches++;
            *earlier += start_of(jobs[i]) < start_of(job);
        }
    }
    return launches;
}

/* If the node saw every launch of the ID, their order pairs them whatever its clock says. If not,
 * the nearest in time is all there is to go by. */
static uint64_t distance(const jobs_t *jobs, const job_t *job, const jobs_t *parts,
                         const job_t *part)
{
    size_t job_place, part_place;
    if (count_launches(jobs->items, jobs->count, job, &job_place) ==
            count_launches(parts->items, parts->count, part, &part_place) &&
        job_place == part_place)
        return 0;
    return start_of(job) > start_of(part) ? start_of(job) - start_of(part)
                                          : start_of(part) - start_of(job);
}

typedef struct pairing {
    size_t job;
    size_t part;
    uint64_t distance;
} pairing_t;

static int compare_pairings(const void *left, const void *right)
{
    return ORDER(((const pairing_t *)left)->distance, ((const pairing_t *)right)->distance);
}

static void join_nearest(jobs_t *jobs, jobs_t *parts)
{
    pairing_t *pairings = NULL;
    size_t count = 0;
    for (size_t k = 0; k < parts->count; k++)
        for (size_t i = 0; parts->items[k] != NULL && i < jobs->count; i++)
            if (can_join(jobs->items[i], parts->items[k]))
                HEAP_PUSH(pairings, count) =
                    (pairing_t){i, k, distance(jobs, jobs->items[i], parts, parts->items[k])};
    heap_sort(pairings, count, sizeof(pairing_t), compare_pairings);

    bool *joined = heap_zeroed(jobs->count * sizeof(bool));
    for (size_t i = 0; i < count; i++) {
        if (!joined[pairings[i].job] && parts->items[pairings[i].part] != NULL) {
            join(jobs->items[pairings[i].job], &parts->items[pairings[i].part]);
            joined[pairings[i].job] = true;
        }
    }
    free(joined);
    free(pairings);
}

void jobs_absorb(jobs_t *jobs, jobs_t *parts)
{
    join_simultaneous(parts);
    join_nearest(jobs, parts);
    for (size_t i = 0; i < parts->count; i++)
        if (parts->items[i] != NULL)
            HEAP_PUSH(jobs->items, jobs->count) = parts->items[i];
    free(parts->items);
    *parts = (jobs_t){0};
}

static int compare_jobs(const void *left, const void *right)
{
    const job_t *a = *(job_t *const *)left, *b = *(job_t *const *)right;
    int order = ORDER(a->summary.world.processes == 0, b->summary.world.processes == 0);
    order = order != 0 ? order : ORDER(start_of(a), start_of(b));
    return order != 0 ? order : ORDER(a->id, b->id);
}

void jobs_sort(jobs_t *jobs)
{
    heap_sort(jobs->items, jobs->count, sizeof(job_t *), compare_jobs);

    /* A node with a slow clock can make a spawned job seem older than its parent. */
    size_t launched = 0;
    while (launched < jobs->count && jobs->items[launched]->summary.world.spawned)
        launched++;
    for (size_t i = launched; i > 0 && i < jobs->count; i--) {
        job_t *job = jobs->items[i];
        jobs->items[i] = jobs->items[i - 1];
        jobs->items[i - 1] = job;
    }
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
