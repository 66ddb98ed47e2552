/* Sorts out the baselines, and says what to run if they will not do. */
#include "tool/report/methods/scale/training.h"

#include "tool/report/base/heap.h"
#include "tool/report/methods/scale/scale.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_POINTS = 4
};

static void complain(conclusion_t *conclusion, const char *message)
{
    findings_add_incomplete(conclusion->findings, PRECEDENCE_GAP, &(ranks_t){0}, message);
}

static const char *name_of(const build_t *build)
{
    return basename(build->object.path);
}

/* A build of `other` that has the name of this one, or NULL. */
static const build_t *namesake(const census_t *other, const build_t *build)
{
    for (size_t i = 0; i < other->builds.count; i++)
        if (strcmp(name_of(map_at(&other->builds, i)), name_of(build)) == 0)
            return map_at(&other->builds, i);
    return NULL;
}

static const char *other_build(const census_t *baseline, const census_t *target, pool_t *pool)
{
    for (size_t i = 0; i < baseline->builds.count; i++) {
        const build_t *build = map_at(&baseline->builds, i);
        const char *name = pool_text(pool, name_of(build));
        if (map_find(&target->builds, &build->identity, sizeof(uint64_t)) != NULL)
            continue;
        if (namesake(target, build) != NULL)
            return pool_format(pool, "is of another build of %s: run it again with this build",
                               name);
        if (build->is_program)
            return pool_format(pool, "is of another program, %s: run this program on fewer ranks",
                               name);
    }
    return NULL;
}

/* Ends the sentence "the baseline X ...", or is NULL. */
static const char *objection(const baseline_t *baseline, const census_t *census,
                             const census_t *target, pool_t *pool)
{
    if (census->ranks.count == 0)
        return "has no 'scale' data: run it again with 'strata run --with scale'";
    const char *other = other_build(census, target, pool);
    if (other != NULL)
        return other;
    if (baseline->outcome != OUTCOME_FINISHED ||
        baseline->summary->ending.fates[FATE_EXITED].processes > 0)
        return pool_format(pool, "did not finish (%s): run it again to its end",
                           baseline->outcome != OUTCOME_FINISHED ? outcome_name(baseline->outcome)
                                                                 : "no MPI_Finalize");
    if (ranks_size(&census->ranks) != census->controls.ranks)
        return "lacks the records of some ranks: run it again";
    if (census->controls.size_count != target->controls.size_count)
        return pool_format(pool,
                           "names %u of scale.size, and this run %u: give all runs the same number "
                           "of sizes with --set scale.size=N",
                           census->controls.size_count, target->controls.size_count);
    return NULL;
}

static const census_t *census_of(const baseline_t *baseline)
{
    return &((const scale_t *)summary_peek(baseline->summary, &method_scale))->census;
}

/* Those of the run's own size are for `model`. */
static bool is_of_other_size(const baseline_t *baseline, const conclusion_t *conclusion,
                             const census_t *target)
{
    const census_t *census = census_of(baseline);
    if (census->ranks.count > 0 && target->ranks.count > 0)
        return controls_compare(&census->controls, &target->controls) != 0;
    return world_size(&baseline->summary->world) != world_size(&conclusion->summary->world);
}

static int by_controls(const void *a, const void *b)
{
    return controls_compare(&(*(const census_t *const *)a)->controls,
                            &(*(const census_t *const *)b)->controls);
}

static void gather(training_t *training, conclusion_t *conclusion)
{
    const study_t *study = conclusion->study;
    for (size_t i = 0; i < study->baseline_count; i++) {
        const baseline_t *baseline = &study->baselines[i];
        if (!is_of_other_size(baseline, conclusion, training->target))
            continue;
        const char *why = objection(baseline, census_of(baseline), training->target, study->pool);
        if (why == NULL && training->run_count == POINT_LIMIT)
            why = pool_format(study->pool, "is left out: name at most %d", POINT_LIMIT);
        if (why != NULL)
            complain(conclusion,
                     pool_format(study->pool, "the baseline %s %s", baseline->directory, why));
        else
            training->runs[training->run_count++] = census_of(baseline);
    }
    heap_sort(training->runs, training->run_count, sizeof(const census_t *), by_controls);
    for (size_t i = 0; i < training->run_count; i++) {
        if (i == 0 || by_controls(&training->runs[i - 1], &training->runs[i]) != 0)
            training->controls[training->points++] = training->runs[i]->controls;
        training->point_of[i] = training->points - 1;
    }
    training->controls[training->points] = training->target->controls;
}

const char *training_phrase(const training_t *training, pool_t *pool)
{
    bool sized = training->target->controls.size_count > 0;
    char *text = heap_format("%s", "");
    for (size_t i = 0; i < training->points; i++) {
        const controls_t *controls = &training->controls[i];
        heap_append(&text, "%s%u",
                    i == 0                     ? ""
                    : i + 1 < training->points ? ", "
                                               : " and ",
                    controls->ranks);
        for (uint32_t k = 0; k < controls->size_count; k++)
            heap_append(&text, "%s%ju", k == 0 ? " (size " : ",", (uintmax_t)controls->sizes[k]);
        heap_append(&text, "%s", sized ? ")" : "");
    }
    heap_append(&text, " ranks");
    return pool_take(pool, text);
}

static bool suffices(const training_t *training, conclusion_t *conclusion)
{
    pool_t *pool = conclusion->study->pool;
    const controls_t *controls = training->controls, *target = &controls[training->points];
    bool one_count = training->points > 0 && controls[0].ranks != target->ranks &&
                     controls[0].ranks == controls[training->points - 1].ranks;
    if (training->points < LEAST_POINTS || one_count) {
        const char *have =
            training->points == 0 ? "there is no usable one of another size"
            : one_count || training->points == 1
                ? pool_format(pool, "all have one size, %u ranks", controls[0].ranks)
                : pool_format(pool, "there are only %s", training_phrase(training, pool));
        complain(conclusion,
                 pool_format(pool,
                             "scaling was not checked: it needs baselines of at least four sizes, "
                             "and %s. Run the program with 'strata run --with scale' on 2, 4, 8 "
                             "and 16 ranks, say, and name each run with --baseline",
                             have));
        return false;
    }
    for (uint32_t k = 0; k < target->size_count; k++) {
        bool varies = false;
        for (size_t i = 1; i < training->points; i++)
            varies |= controls[i].sizes[k] != controls[0].sizes[k];
        if (!varies && controls[0].sizes[k] != target->sizes[k])
            complain(conclusion,
                     pool_format(pool,
                                 "all baselines have the size %ju and this run has %ju, so only "
                                 "gross faults can show: run baselines with other sizes too",
                                 (uintmax_t)controls[0].sizes[k], (uintmax_t)target->sizes[k]));
    }
    return true;
}

bool training_choose(training_t *training, const census_t *target, conclusion_t *conclusion)
{
    const study_t *study = conclusion->study;
    *training = (training_t){.target = target};
    bool any_other = false, recorded = target->ranks.count > 0;
    for (size_t i = 0; i < study->baseline_count; i++)
        any_other |= is_of_other_size(&study->baselines[i], conclusion, target);
    if (study->baseline_count == 0 || conclusion->summary->world.spawned ||
        (!any_other && (!recorded || world_has_module(&conclusion->summary->world, "model"))))
        return false;
    if (!recorded) {
        complain(conclusion, "scaling was not checked: baselines of other sizes need 'scale' data, "
                             "and this run has none. Run it again with 'strata run --with scale'");
        return false;
    }
    gather(training, conclusion);
    return suffices(training, conclusion);
}
