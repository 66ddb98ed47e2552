/* Finds a rank that made a call too many or too few. */
#include "tool/report/methods/model/inquiry.h"

#include <math.h>

enum {
    HABIT = 8, /* visits that make an edge a habit */
    RARE = 2,
    RECENT_SHARE = 8,
};

evidence_t model_detour_evidence(const series_t *series, const cell_t *cell)
{
    evidence_t evidence = model_evidence_of(series);
    model_evidence_add(&evidence, cell, GAUGE_OWN, model_value(cell, GAUGE_WALL));
    evidence.cause = CAUSE_DETOUR;
    evidence.visits = series->all.gap.count;
    evidence.bursts = 1;
    return evidence;
}

/* Whether the thread had often been at both ends of the edge when it first took it. A loop's exit
 * and a new branch lead to a state that it has not; a baseline would have those too. */
static bool joins_known_states(const series_t *detour, bool guided)
{
    const track_t *track = detour->track;
    double left = 0, reached = 0;
    for (const series_t *at = track->series; at < track->series + track->series_count; at++) {
        double visits = 0;
        for (const cell_t *cell = at->cells; cell < at->cells + at->cell_count; cell++)
            visits += cell->window <= detour->cells[0].window ? cell->gap.count : 0;
        left += at->from.key == detour->from.key ? visits : 0;
        reached += at->to.key == detour->to.key ? visits : 0;
    }
    return left >= HABIT && (guided || reached >= HABIT);
}

static bool is_detour(const inquiry_t *inquiry, const group_t *group)
{
    const series_t *series = group->members[0];
    if (group->count > 1 || series->all.gap.count > RARE || series->from.polls || series->to.polls)
        return false;
    for (size_t i = 0; i < inquiry->baseline_count; i++)
        if (model_takers(&inquiry->baselines[i].sample->standings, series->key) > 0)
            return false;
    return model_takers(&inquiry->run.sample->standings, series->key) == 1 &&
           joins_known_states(series, inquiry->baseline_count > 0);
}

const series_t *model_last_detour(const inquiry_t *inquiry)
{
    const series_t *last = NULL;
    for (size_t i = 0; i < inquiry->run.groups.count; i++) {
        const group_t *group = map_at(&inquiry->run.groups, i);
        if (is_detour(inquiry, group) &&
            (last == NULL || group->members[0]->all.gap.began > last->all.gap.began))
            last = group->members[0];
    }
    return last;
}

/* Whether the rank took some edge of `one` another number of times in `other`. */
static bool differs(const subject_t *one, const subject_t *other)
{
    const track_t *track = one->main;
    for (const series_t *at = track->series; at < track->series + track->series_count; at++) {
        const series_t *same = model_series_find(other->main, at->key);
        if (!at->from.polls && !at->to.polls &&
            (same == NULL || same->all.gap.count != at->all.gap.count))
            return true;
    }
    return false;
}

/* In a program whose calls depend on timing or on chance, many ranks differ from a baseline. */
static bool only_one_differs(const inquiry_t *inquiry, const subject_t *subject)
{
    for (const cohort_t *at = inquiry->baselines; at < inquiry->baselines + inquiry->baseline_count;
         at++) {
        for (size_t i = 0; i < inquiry->run.count; i++) {
            const subject_t *one = inquiry->run.subjects[i];
            const subject_t *base = model_cohort_rank(at, one->rank);
            if (base != NULL && one != subject && differs(one, base))
                return false;
        }
    }
    return true;
}

static bool is_late(const inquiry_t *inquiry, double moment, double stopped)
{
    return moment >= stopped - (stopped - inquiry->run.began) / RECENT_SHARE;
}

bool model_is_recent(const inquiry_t *inquiry, const series_t *detour, double stopped)
{
    return is_late(inquiry, detour->all.gap.began, stopped);
}

static bool void_matters(const inquiry_t *inquiry, const evidence_t *evidence)
{
    switch (inquiry->conclusion->outcome) {
    case OUTCOME_HUNG:
    case OUTCOME_CRASHED:
        return true;
    case OUTCOME_FINISHED:
        return evidence->by_baseline && only_one_differs(inquiry, evidence->track->subject);
    case OUTCOME_KILLED:
        return evidence->by_baseline ||
               is_late(inquiry, evidence->began, evidence->track->position.since);
    default:
        return false;
    }
}

/* A rank that got stuck afterwards may have been given a wrong message, so this weighs as much. */
static bool blame_void(inquiry_t *inquiry)
{
    evidence_t evidence;
    if (!model_find_void(inquiry, &evidence) || !void_matters(inquiry, &evidence))
        return false;
    evidence.strength = inquiry->floor;
    for (size_t i = 0; i < inquiry->evidence_count; i++) {
        const evidence_t *other = &inquiry->evidence[i];
        if (other->is_void)
            return true;
        if (other->extent == EXTENT_OPEN && other->began > evidence.began)
            evidence.strength = fmax(evidence.strength, other->observed);
    }
    model_evidence_file(inquiry, evidence, 0);
    return true;
}

/* A crash is not held to the baseline's counts, as it cut the run short. */
void model_find_detours(inquiry_t *inquiry)
{
    outcome_t outcome = inquiry->conclusion->outcome;
    const series_t *detour = model_last_detour(inquiry);
    bool guided = inquiry->baseline_count > 0;
    if (blame_void(inquiry))
        return;
    if (detour == NULL || inquiry->run.count < 2)
        return;
    if (outcome == OUTCOME_CRASHED
            ? !guided && !model_is_recent(inquiry, detour, detour->track->position.since)
            : outcome != OUTCOME_FINISHED || !guided ||
                  !only_one_differs(inquiry, detour->track->subject))
        return;
    evidence_t evidence = model_detour_evidence(detour, &detour->cells[0]);
    evidence.by_baseline = guided;
    evidence.strength = inquiry->floor;
    model_evidence_file(inquiry, evidence, 0);
}
