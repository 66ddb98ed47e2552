/* Finds scaling bugs: predicts a run from baselines of other sizes. docs/scale.md has the rules. */
#include "tool/report/base/heap.h"
#include "tool/report/methods/scale/scale.h"

#include <stdlib.h>

static void add_process(void *state, const process_t *process, summary_t *summary,
                        const study_t *study)
{
    census_add(&((scale_t *)state)->census, process, &summary->gaps, study->pool);
}

static void merge(void *into, const void *from)
{
    census_merge(&((scale_t *)into)->census, &((const scale_t *)from)->census);
}

static void archive_state(archive_t *archive, void *state)
{
    census_archive(archive, &((scale_t *)state)->census);
}

static void conclude(void *state, conclusion_t *conclusion)
{
    scale_t *scale = state;
    pool_t *pool = conclusion->study->pool;
    training_t training;
    census_settle(&scale->census);
    if (conclusion->study->of_baseline || !training_choose(&training, &scale->census, conclusion))
        return;
    outlook_t *outlook = scale->outlook = heap_zeroed(sizeof(*outlook));
    outlook->training = training;
    outlook->shape = shape_of(&training);
    outlook->whole = conclusion->outcome == OUTCOME_FINISHED;
    scale_judge(outlook, pool);
    scale_excuse(outlook, pool);
    scale_group(outlook);
    scale_trend(outlook);
    scale_report(outlook, conclusion->findings, pool);
}

static void free_state(void *state)
{
    scale_t *scale = state;
    outlook_t *outlook = scale->outlook;
    if (outlook != NULL) {
        for (size_t i = 0; i < outlook->deviation_count; i++)
            ranks_free(&outlook->deviations[i].ranks);
        free(outlook->deviations);
        free(outlook->predicted);
        map_free(&outlook->regions);
        free(outlook);
    }
    census_free(&scale->census);
}

const method_t method_scale = {.name = "scale",
                               .order = 50,
                               .size = sizeof(scale_t),
                               .add_process = add_process,
                               .merge = merge,
                               .archive = archive_state,
                               .conclude = conclude,
                               .free = free_state,
                               .text = scale_text,
                               .json = scale_json};
