/* The last step in telling jobs apart. Each stage sorts the parts first, so the result does not
 * depend on the order in which they were read. */
#include "tool/report/base/heap.h"
#include "tool/report/run/jobs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    CANDIDATES = 256 /* the parts that follow one in time, and may be paired with it */
};

static int compare_numbers(const uint64_t *a, const uint64_t *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return ORDER(a[i], b[i]);
    return 0;
}

/* All of the key but its period. */
static int compare_launches(const job_t *a, const job_t *b)
{
    const job_key_t *x = &a->key, *y = &b->key;
    return compare_numbers((uint64_t[]){x->id, x->run, x->size, x->launches, x->launch},
                           (uint64_t[]){y->id, y->run, y->size, y->launches, y->launch}, 5);
}

static int by_start(const void *left, const void *right)
{
    const job_t *a = *(job_t *const *)left, *b = *(job_t *const *)right;
    int order = ORDER(a->started_ns, b->started_ns);
    order = order != 0 ? order : compare_launches(a, b);
    return order != 0 ? order
                      : ORDER(ranks_first(&a->summary.world.present),
                              ranks_first(&b->summary.world.present));
}

static int by_launch(const void *left, const void *right)
{
    int order = compare_launches(*(job_t *const *)left, *(job_t *const *)right);
    return order != 0 ? order : by_start(left, right);
}

static int by_id(const void *left, const void *right)
{
    int order = ORDER((*(job_t *const *)left)->key.id, (*(job_t *const *)right)->key.id);
    return order != 0 ? order : by_start(left, right);
}

static void close_gaps(jobs_t *jobs)
{
    size_t kept = 0;
    for (size_t i = 0; i < jobs->count; i++)
        if (jobs->items[i] != NULL)
            jobs->items[kept++] = jobs->items[i];
    jobs->count = kept;
}

static uint64_t most_launches(const jobs_t *jobs, size_t first)
{
    const job_key_t *key = &jobs->items[first]->key;
    uint64_t most = 0;
    for (size_t i = first; i < jobs->count && jobs->items[i]->key.id == key->id &&
                           jobs->items[i]->key.run == key->run;
         i++)
        most = MAX(most, jobs->items[i]->key.launches);
    return most;
}

/* Nodes that saw every launch of an ID pair them by their order, whatever their clocks say. */
static void join_by_order(jobs_t *jobs)
{
    heap_sort(jobs->items, jobs->count, sizeof(job_t *), by_launch);
    job_t *latest = NULL;
    uint64_t all = 0;
    for (size_t i = 0; i < jobs->count; i++) {
        job_t *part = jobs->items[i];
        if (latest == NULL || latest->key.id != part->key.id || latest->key.run != part->key.run)
            all = most_launches(jobs, i);
        if (latest != NULL && part->key.launches == all && compare_launches(latest, part) == 0 &&
            job_can_join(latest, part))
            job_join(latest, &jobs->items[i]);
        else
            latest = part;
    }
    close_gaps(jobs);
}

/* A node that holds both has found them to be two. */
static bool share_a_file(const job_t *a, const job_t *b)
{
    map_t files = {0};
    bool shared = false;
    for (size_t i = 0; i < a->file_count; i++)
        map_get(&files, &a->files[i], sizeof(*a->files), 1, NULL);
    for (size_t i = 0; i < b->file_count && !shared; i++)
        shared = map_find(&files, &b->files[i], sizeof(*b->files)) != NULL;
    map_free(&files);
    return shared;
}

typedef struct pairing {
    uint64_t distance, first, second;
} pairing_t;

static int by_distance(const void *left, const void *right)
{
    const pairing_t *a = left, *b = right;
    return compare_numbers((uint64_t[]){a->distance, a->first, a->second},
                           (uint64_t[]){b->distance, b->first, b->second}, 3);
}

/* For a node that missed a launch, the nearest in time is all there is to go by. */
static void join_nearest(jobs_t *jobs)
{
    heap_sort(jobs->items, jobs->count, sizeof(job_t *), by_id);
    job_t **items = jobs->items;
    pairing_t *pairings = NULL;
    size_t count = 0, *joined = heap_zeroed(jobs->count * sizeof(size_t));
    for (size_t i = 0; i < jobs->count; i++) {
        size_t end = MIN(jobs->count, i + 1 + CANDIDATES);
        for (size_t k = i + 1; k < end && items[k]->key.id == items[i]->key.id; k++) {
            uint64_t a = items[i]->started_ns, b = items[k]->started_ns;
            if (job_can_join(items[i], items[k]))
                HEAP_PUSH(pairings, count) = (pairing_t){MAX(a, b) - MIN(a, b), i, k};
        }
    }
    heap_sort(pairings, count, sizeof(pairing_t), by_distance);
    for (size_t i = 0; i < count; i++) {
        size_t first = pairings[i].first, second = pairings[i].second;
        while (items[first] == NULL)
            first = joined[first];
        while (items[second] == NULL)
            second = joined[second];
        if (first != second && job_can_join(items[first], items[second]) &&
            !share_a_file(items[first], items[second])) {
            job_join(items[first], &items[second]);
            joined[second] = first;
        }
    }
    free(joined);
    free(pairings);
    close_gaps(jobs);
}

typedef struct claim {
    uint64_t at_home, files, started_ns, run;
} claim_t;

/* Several runs are at home if a node's own disk still holds an earlier one. */
static int compare_claims(const claim_t *a, const claim_t *b)
{
    return compare_numbers(
        (uint64_t[]){a->at_home, a->at_home ? 0 : a->files, a->started_ns, a->run},
        (uint64_t[]){b->at_home, b->at_home ? 0 : b->files, b->started_ns, b->run}, 4);
}

/* The run with which the directory is marked, else that with the most files; of several, the
 * latest. */
static uint64_t own_run(const jobs_t *jobs)
{
    map_t claims = {0};
    claim_t best = {0};
    for (size_t i = 0; i < jobs->count; i++) {
        const job_t *job = jobs->items[i];
        if (job->summary.world.processes == 0)
            continue;
        claim_t *claim = map_get(&claims, &job->key.run, sizeof(uint64_t), sizeof(*claim), NULL);
        *claim = (claim_t){claim->at_home || job->at_home, MAX(claim->files, job->file_count),
                           MAX(claim->started_ns, job->started_ns), job->key.run};
    }
    for (size_t i = 0; i < claims.count; i++)
        if (compare_claims(map_at(&claims, i), &best) > 0)
            best = *(const claim_t *)map_at(&claims, i);
    map_free(&claims);
    return best.run;
}

static void set_strays_aside(jobs_t *jobs, jobs_t *strays)
{
    uint64_t run = own_run(jobs);
    for (size_t i = 0; i < jobs->count; i++) {
        if (jobs->items[i]->key.run != run && jobs->items[i]->summary.world.processes > 0) {
            HEAP_PUSH(strays->items, strays->count) = jobs->items[i];
            jobs->items[i] = NULL;
        }
    }
    close_gaps(jobs);
}

static void put_in_order(jobs_t *jobs)
{
    heap_sort(jobs->items, jobs->count, sizeof(job_t *), by_start);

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

void jobs_settle(jobs_t *jobs, jobs_t *strays)
{
    join_by_order(jobs);
    join_nearest(jobs);
    set_strays_aside(jobs, strays);
    put_in_order(jobs);
    for (size_t i = 0; i < jobs->count; i++)
        if (jobs->items[i]->summary.world.processes > 0)
            jobs->items[i]->summary.world.started_ns = jobs->items[i]->started_ns;
}
