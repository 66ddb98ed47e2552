/* Makes up runs from formulas, and takes them through the method with no job and no file. */
#ifndef TESTS_SCALE_SYNTHETIC_H
#define TESTS_SCALE_SYNTHETIC_H

#include "tool/report/base/heap.h"
#include "tool/report/methods/scale/scale.h"

#include <stdlib.h>

/* A feature's count on one rank of a run. */
typedef double (*formula_t)(size_t feature, const controls_t *run, uint32_t rank);

/* The last run is the target. */
typedef struct made_up {
    pool_t pool;
    summary_t runs[8];
    size_t run_count;
    findings_t findings;
} made_up_t;

static inline uint64_t mixed(uint64_t value)
{
    value = (value + 1) * 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9U;
    return value ^ value >> 32;
}

/* Feature N is an MPI_Send with the identity N + 1. */
static inline void make_up_run(made_up_t *made, controls_t controls, size_t features,
                               formula_t formula)
{
    summary_t *summary = &made->runs[made->run_count++];
    census_t *census = &((scale_t *)summary_state(summary, &method_scale))->census;
    summary->world.size = controls.ranks;
    census_note_controls(census, &controls);
    for (uint32_t rank = 0; rank < controls.ranks; rank++)
        ranks_add(&census->ranks, rank);
    for (size_t i = 0; i < features; i++) {
        feature_t *kept = NULL,
                  feature = {.identity = i + 1, .part = PART_SENDS, .call = "MPI_Send"};
        for (uint32_t rank = 0; rank < controls.ranks; rank++) {
            uint64_t count = (uint64_t)formula(i, &controls, rank);
            if (count == 0)
                continue;
            kept = kept != NULL ? kept : census_note_feature(census, &feature);
            levels_add(&kept->values[QUANTITY_COUNT], count, rank);
        }
    }
}

static inline const outlook_t *conclude_made_up(made_up_t *made)
{
    baseline_t baselines[8];
    size_t count = made->run_count - 1;
    for (size_t i = 0; i < count; i++)
        baselines[i] = (baseline_t){"made-up", &made->runs[i], OUTCOME_FINISHED};
    study_t study = {.pool = &made->pool, .baselines = baselines, .baseline_count = count};
    scale_t *scale = summary_state(&made->runs[count], &method_scale);
    method_scale.conclude(scale, &(conclusion_t){.study = &study,
                                                 .summary = &made->runs[count],
                                                 .findings = &made->findings,
                                                 .outcome = OUTCOME_FINISHED});
    return scale->outlook;
}

static inline void free_made_up(made_up_t *made)
{
    for (size_t i = 0; i < made->run_count; i++)
        summary_free(&made->runs[i]);
    findings_free(&made->findings);
    pool_free(&made->pool);
    *made = (made_up_t){0};
}

#endif
