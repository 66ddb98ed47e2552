/* Indexes the kept ranks of a run. */
#include "tool/report/methods/model/cohort.h"

#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>

static void add_track(cohort_t *cohort, const track_t *track)
{
    cohort->began = fmin(cohort->began, track->windows[0].began);
    cohort->ended = fmax(cohort->ended,
                         track->subject->finalized ? track->position.since : track->position.now);
    for (const series_t *at = track->series; at < track->series + track->series_count; at++) {
        group_t *group = map_get(&cohort->groups, &at->key, sizeof(at->key), sizeof(*group), NULL);
        group->key = at->key;
        HEAP_PUSH(group->members, group->count) = at;
    }
}

cohort_t model_cohort_make(const sample_t *sample)
{
    cohort_t cohort = {.sample = sample, .began = INFINITY};
    for (size_t i = 0; i < sample->subject_count; i++) {
        const subject_t *subject = sample->subjects[i];
        HEAP_PUSH(cohort.subjects, cohort.count) = subject;
        for (size_t k = 0; k < subject->track_count; k++)
            add_track(&cohort, &subject->tracks[k]);
    }
    cohort.began = fmin(cohort.began, cohort.ended);
    return cohort;
}

void model_cohort_free(cohort_t *cohort)
{
    for (size_t i = 0; i < cohort->groups.count; i++)
        free(((group_t *)map_at(&cohort->groups, i))->members);
    map_free(&cohort->groups);
    free(cohort->subjects);
}

static int rank_against_subject(const void *rank, const void *subject)
{
    return ORDER(*(const uint32_t *)rank, (*(const subject_t *const *)subject)->rank);
}

const subject_t *model_cohort_rank(const cohort_t *cohort, uint32_t rank)
{
    if (cohort->count == 0)
        return NULL;
    const subject_t **found = bsearch(&rank, cohort->subjects, cohort->count,
                                      sizeof(const subject_t *), rank_against_subject);
    return found != NULL ? *found : NULL;
}

const group_t *model_cohort_group(const cohort_t *cohort, uint64_t key)
{
    return map_find(&cohort->groups, &key, sizeof(key));
}

const series_t *model_cohort_series(const cohort_t *cohort, uint32_t rank, uint64_t key)
{
    const subject_t *subject = model_cohort_rank(cohort, rank);
    return subject != NULL ? model_series_of_rank(subject, key) : NULL;
}

static const series_t *stand_in(const track_t *track, const series_t *like)
{
    const series_t *best = NULL;
    for (const series_t *at = track->series; at < track->series + track->series_count; at++)
        if ((at->from.key == like->from.key || at->to.key == like->to.key) && !series_polls(at) &&
            fabs(at->all.gap.count - like->all.gap.count) <= like->all.gap.count / 10 &&
            (best == NULL || at->all.gap.sum > best->all.gap.sum))
            best = at;
    return best;
}

group_t model_cohort_widen(const cohort_t *cohort, const group_t *group)
{
    const series_t *like = group->members[0];
    group_t wide = {.key = group->key};
    for (size_t i = 0, next = 0; i < cohort->count; i++) {
        size_t before = wide.count;
        while (next < group->count && group->members[next]->track->subject == cohort->subjects[i])
            HEAP_PUSH(wide.members, wide.count) = group->members[next++];
        const series_t *other = wide.count == before && !series_polls(like)
                                    ? stand_in(cohort->subjects[i]->main, like)
                                    : NULL;
        if (other != NULL)
            HEAP_PUSH(wide.members, wide.count) = other;
    }
    return wide;
}

bool model_cohort_has_own_role(const cohort_t *cohort, const subject_t *subject)
{
    const track_t *track = subject->main;
    double alone = 0, shared = 0;
    for (const series_t *at = track->series; at < track->series + track->series_count; at++) {
        bool only = model_takers(&cohort->sample->standings, at->key) <= 1;
        *(only ? &alone : &shared) += series_polls(at) ? 0 : at->all.gap.count;
    }
    return alone > shared;
}
