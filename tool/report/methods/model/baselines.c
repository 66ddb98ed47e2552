/* Chooses the baselines that can train the model, and says why the others cannot. */
#include "tool/report/methods/model/inquiry.h"

#include "tool/report/base/heap.h"

#include <string.h>

static const char *first_program(const world_t *world)
{
    const char *name = NULL;
    for (size_t i = 0; i < world->programs.count; i++) {
        const char *other = basename(((const program_t *)map_at(&world->programs, i))->path);
        name = name == NULL || strcmp(other, name) < 0 ? other : name;
    }
    return name != NULL ? name : "";
}

/* The share of the edges of the run with fewer that the other has too: at the same addresses of one
 * build, or else on the same lines. */
static double common_share(const cohort_t *one, const cohort_t *other, bool of_one_build)
{
    const cohort_t *fewer = one->groups.count < other->groups.count ? one : other;
    double common = 0;
    for (size_t i = 0; i < fewer->groups.count; i++) {
        const series_t *series = ((const group_t *)map_at(&fewer->groups, i))->members[0];
        const group_t *group = model_cohort_group(fewer == one ? other : one, series->key);
        bool same = false;
        for (size_t k = 0; group != NULL && k < group->count && !same; k++)
            same = !of_one_build || group->members[k]->to.build == series->to.build ||
                   group->members[k]->from.build == series->from.build;
        common += same;
    }
    return fewer->groups.count > 0 ? common / (double)fewer->groups.count : 1;
}

static double visits_per_rank(const cohort_t *cohort)
{
    double visits = 0;
    for (size_t i = 0; i < cohort->count; i++) {
        const track_t *track = cohort->subjects[i]->main;
        for (size_t k = 0; k < track->window_count; k++)
            visits += track->windows[k].visits;
    }
    return visits / (double)cohort->count;
}

/* All that it did not get to, such as a checkpoint, would seem abnormal. */
static const char *cut_short(const inquiry_t *inquiry, const baseline_t *baseline,
                             const cohort_t *cohort)
{
    if (baseline->outcome == OUTCOME_FINISHED ||
        visits_per_rank(cohort) >= 0.99 * visits_per_rank(&inquiry->run))
        return NULL;
    return pool_format(inquiry->conclusion->study->pool,
                       "it did not finish (%s), and did not get as far as this run",
                       outcome_name(baseline->outcome));
}

/* NULL if the baseline fits. */
static const char *misfit(const inquiry_t *inquiry, const baseline_t *baseline,
                          const cohort_t *cohort)
{
    pool_t *pool = inquiry->conclusion->study->pool;
    const char *ours = first_program(&inquiry->conclusion->summary->world);
    const char *theirs = first_program(&baseline->summary->world);
    if (inquiry->run.count == 0)
        return "this run has no models to compare: run it with --with model";
    if (cohort->count == 0)
        return "it has no models: run it with --with model";
    if (common_share(&inquiry->run, cohort, true) >= 0.3)
        return cut_short(inquiry, baseline, cohort);
    if (common_share(&inquiry->run, cohort, false) >= 0.3)
        return pool_format(pool, "it is of another build of the program (%s)", theirs);
    if (strcmp(ours, theirs) != 0)
        return pool_format(pool, "it is of another program, %s, and this run of %s", theirs, ours);
    return pool_format(pool,
                       "it has few call paths in common with this run, so it is of another "
                       "build of %s, or of another input",
                       ours);
}

static void refuse(const inquiry_t *inquiry, const baseline_t *baseline, const char *cause)
{
    const conclusion_t *conclusion = inquiry->conclusion;
    findings_add_incomplete(conclusion->findings, PRECEDENCE_GAP, &(ranks_t){0},
                            pool_format(conclusion->study->pool, "the baseline %s is not used: %s",
                                        baseline->directory, cause));
}

void model_choose_baselines(inquiry_t *inquiry, const sample_t *(*sample_of)(const summary_t *))
{
    const study_t *study = inquiry->conclusion->study;
    const world_t *world = &inquiry->conclusion->summary->world;
    for (size_t i = 0; i < study->baseline_count && !world->spawned; i++) {
        const baseline_t *baseline = &study->baselines[i];
        if (world_size(&baseline->summary->world) != world_size(world))
            continue; /* it is for `scale` */
        cohort_t cohort = model_cohort_make(sample_of(baseline->summary));
        const char *cause = misfit(inquiry, baseline, &cohort);
        if (cause == NULL) {
            HEAP_PUSH(inquiry->baselines, inquiry->baseline_count) = cohort;
            continue;
        }
        bool has_other_use =
            world_has_module(world, "scale") ||
            (world_has_module(world, "profile") && !world_has_module(world, "model"));
        if (inquiry->run.count > 0 || !has_other_use)
            refuse(inquiry, baseline, cause);
        model_cohort_free(&cohort);
    }
}
