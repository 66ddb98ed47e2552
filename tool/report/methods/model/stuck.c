/* Finds where a job that never finished had stopped. */
#include "tool/report/methods/model/inquiry.h"

#include "tool/report/base/heap.h"
#include "tool/report/methods/progress/progress.h"

#include <math.h>
#include <string.h>

enum {
    OPEN_FLOORS = 5,
    TIMES_THE_LONGEST = 4,
};

/* The thread that last called MPI, or NULL if all have ended. */
static const track_t *latest_track(const subject_t *subject)
{
    const track_t *latest = NULL;
    for (const track_t *at = subject->tracks; at < subject->tracks + subject->track_count; at++)
        if (at->position.node.call != NULL &&
            (latest == NULL || at->position.since > latest->position.since))
            latest = at;
    return latest;
}

/* For how long the thread has been in one call, or polling. */
static double waited(const track_t *track)
{
    const position_t *position = &track->position;
    double in_call = position->inside ? position->now - position->since : 0;
    bool polling = position->node.polls &&
                   position->now - position->since < (position->now - position->moved) / 2;
    return polling ? position->now - position->moved : in_call;
}

static void note_successors(const cohort_t *cohort, evidence_t *evidence, double *longest)
{
    for (size_t i = 0; i < cohort->groups.count; i++) {
        const group_t *group = map_at(&cohort->groups, i);
        for (size_t k = 0; k < group->count && group->members[0]->from.key == evidence->from.key;
             k++) {
            const series_t *series = group->members[k], *best = evidence->series;
            *longest = fmax(*longest, series->all.gap.most);
            bool ours = series->track == evidence->track;
            if (best == NULL || (ours != (best->track == evidence->track)
                                     ? ours
                                     : series->all.gap.count > best->all.gap.count))
                evidence->series = series;
        }
    }
}

static evidence_t open_evidence(const track_t *track, cause_t cause, double length)
{
    const position_t *position = &track->position;
    return (evidence_t){.track = track,
                        .from = position->node,
                        .cause = cause,
                        .extent = EXTENT_OPEN,
                        .observed = length,
                        .visits = 1,
                        .bursts = 1,
                        .began = position->now - length,
                        .ended = position->now,
                        .window = track->window_count - 1,
                        .phase = position->phase};
}

static bool others_wait(const cohort_t *run, const track_t *track, double length)
{
    size_t waiting = 0;
    for (size_t i = 0; i < run->count; i++) {
        const track_t *other = latest_track(run->subjects[i]);
        waiting += other != track &&
                   (other == NULL || run->subjects[i]->finalized || waited(other) > length / 4);
    }
    return 2 * waiting >= run->count - 1;
}

/* Unless the job had to be ended, code that this rank has not been through before may be its
 * set-up. */
static bool may_be_setup(const inquiry_t *inquiry, const evidence_t *evidence)
{
    outcome_t outcome = inquiry->conclusion->outcome;
    return (outcome == OUTCOME_RUNNING || outcome == OUTCOME_CRASHED) &&
           inquiry->baseline_count == 0 &&
           (evidence->series == NULL || evidence->series->track != evidence->track);
}

static bool find_open_gap(inquiry_t *inquiry, const track_t *track)
{
    const position_t *position = &track->position;
    double length = position->now - position->since, longest = 0;
    if (position->inside || track->subject->finalized || length < OPEN_FLOORS * inquiry->floor)
        return false;
    evidence_t evidence = open_evidence(track, CAUSE_COMPUTED, length);
    note_successors(&inquiry->run, &evidence, &longest);
    for (size_t i = 0; i < inquiry->baseline_count; i++)
        note_successors(&inquiry->baselines[i], &evidence, &longest);
    evidence.slept = fmin(position->slept, length);
    evidence.lost = fmin(position->lost, length);
    evidence.strength = length - evidence.lost - TIMES_THE_LONGEST * longest;
    if (evidence.strength < inquiry->floor || may_be_setup(inquiry, &evidence) ||
        !others_wait(&inquiry->run, track, length))
        return false;
    if (evidence.series != NULL) {
        evidence.to = evidence.series->to;
        evidence.expected = model_level(evidence.series, GAUGE_WALL, 0.5);
    }
    model_evidence_file(inquiry, evidence, 0);
    return true;
}

/* The ranks that `hang` blames, else those that are furthest behind. The caller frees the set. */
static ranks_t blamed_ranks(const inquiry_t *inquiry, const ranks_t *waiting)
{
    const conclusion_t *conclusion = inquiry->conclusion;
    const char *reason = NULL;
    ranks_t ranks = {0};
    for (size_t i = 0; i < conclusion->findings->count && ranks.count == 0; i++)
        if (conclusion->findings->items[i].precedence == PRECEDENCE_HANG &&
            conclusion->findings->items[i].severity == STRATA_ERROR)
            ranks_merge(&ranks, &conclusion->findings->items[i].ranks);
    if (ranks.count > 0)
        return ranks;
    return progress_least(conclusion->summary, waiting, &reason, conclusion->study->pool);
}

/* Of those, the one that stopped first. */
static const track_t *first_to_stop(const inquiry_t *inquiry, const ranks_t *waiting)
{
    ranks_t blamed = blamed_ranks(inquiry, waiting);
    const track_t *first = NULL;
    for (size_t i = 0; i < inquiry->run.count; i++) {
        const track_t *track = latest_track(inquiry->run.subjects[i]);
        if (ranks_contain(waiting, inquiry->run.subjects[i]->rank) &&
            ranks_contain(&blamed, track->subject->rank) &&
            (first == NULL ||
             track->position.now - waited(track) < first->position.now - waited(first)))
            first = track;
    }
    ranks_free(&blamed);
    return first;
}

static double longest_call(const cohort_t *run, const node_t *node)
{
    double longest = 0;
    for (size_t i = 0; i < run->groups.count; i++) {
        const group_t *group = map_at(&run->groups, i);
        for (size_t k = 0; k < group->count && group->members[0]->to.key == node->key; k++)
            longest = fmax(longest, group->members[k]->all.call.most);
    }
    return longest;
}

/* Every rank has waited in MPI for long, so that none can have been holding up the others. */
static void find_stall(inquiry_t *inquiry)
{
    const cohort_t *run = &inquiry->run;
    ranks_t waiting = {0};
    double shortest = INFINITY;
    for (size_t i = 0; i < run->count; i++) {
        const track_t *track = latest_track(run->subjects[i]);
        if (track == NULL || run->subjects[i]->finalized)
            continue;
        bool in_file = strncmp(track->position.node.call, "MPI_File", strlen("MPI_File")) == 0;
        shortest = fmin(shortest, in_file ? 0 : waited(track));
        ranks_add(&waiting, track->subject->rank);
    }
    const track_t *track = waiting.count > 0 && shortest > OPEN_FLOORS * inquiry->floor
                               ? first_to_stop(inquiry, &waiting)
                               : NULL;
    ranks_free(&waiting);
    if (track == NULL || strncmp(track->position.node.call, "MPI_Init", strlen("MPI_Init")) == 0)
        return;
    evidence_t evidence = open_evidence(track, CAUSE_STALLED, waited(track));
    evidence.expected = longest_call(run, &evidence.from);
    evidence.strength = evidence.observed - TIMES_THE_LONGEST * evidence.expected;
    if (evidence.strength < inquiry->floor ||
        (evidence.expected == 0 && inquiry->conclusion->outcome == OUTCOME_RUNNING))
        return;
    const series_t *detour = model_last_detour(inquiry);
    evidence_t cause = {0};
    if (!model_find_void(inquiry, &cause) && detour != NULL &&
        (inquiry->baseline_count > 0 || model_is_recent(inquiry, detour, evidence.began)))
        cause = model_detour_evidence(detour, &detour->cells[detour->cell_count - 1]);
    if (cause.track != NULL) {
        cause.extent = EXTENT_OPEN;
        cause.strength = evidence.strength;
        cause.observed = evidence.observed;
        cause.expected = evidence.expected;
        cause.ended = evidence.ended;
        evidence = cause;
    }
    model_evidence_file(inquiry, evidence, 0);
}

void model_find_stuck(inquiry_t *inquiry)
{
    outcome_t outcome = inquiry->conclusion->outcome;
    const world_t *world = &inquiry->conclusion->summary->world;
    bool found = false;
    if (outcome == OUTCOME_FINISHED)
        return;
    for (size_t i = 0; i < inquiry->run.count; i++) {
        const track_t *track = latest_track(inquiry->run.subjects[i]);
        found |= track != NULL && find_open_gap(inquiry, track);
    }
    if (!found && outcome != OUTCOME_CRASHED && ranks_size(&world->present) == world_size(world))
        find_stall(inquiry);
}
