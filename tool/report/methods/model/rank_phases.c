/* Ranks the phases: by their distance from the same phase of a baseline, else from the phases
 * around them. */
#include "tool/report/methods/model/ranking.h"

#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>

enum {
    REACH = 4, /* phases on each side, so that those of a few kinds can alternate */
};

/* A fault may last for two phases, so the nearest one alone does not decide. */
static double from_neighbours(const ranking_t *ranking, const smm_t *models, size_t part)
{
    double distances[2 * REACH];
    size_t count = 0, end = ranking->division.count;
    for (size_t i = part > REACH ? part - REACH : 0; i < end && i <= part + REACH; i++)
        if (i != part && models[i].count > 0)
            distances[count++] =
                model_dissimilarity(&models[part], &models[i], &ranking->metric, NULL, NULL);
    return model_quantile(distances, count, 0.15);
}

/* For each part, the distance to the nearest baseline; infinite where none has the part. */
static double *from_baselines(const ranking_t *ranking, const inquiry_t *inquiry, uint32_t rank,
                              const smm_t *models)
{
    size_t parts = ranking->division.count;
    double *least = heap_zeroed(parts * sizeof(double));
    for (size_t part = 0; part < parts; part++)
        least[part] = INFINITY;
    for (size_t i = 0; i < inquiry->baseline_count; i++) {
        const subject_t *base = model_cohort_rank(&inquiry->baselines[i], rank);
        if (base == NULL)
            continue;
        smm_t *known = model_smms(&ranking->division, &inquiry->baselines[i], base, ALL_PARTS);
        for (size_t part = 0; part < parts; part++)
            if (known[part].count > 0)
                least[part] = fmin(least[part], model_dissimilarity(&models[part], &known[part],
                                                                    &ranking->metric, NULL, NULL));
        model_smms_free(known, parts);
    }
    return least;
}

static int by_deviation(const void *left, const void *right)
{
    const ranked_phase_t *a = left, *b = right;
    return a->deviation != b->deviation ? ORDER(b->deviation, a->deviation)
                                        : ORDER(a->part, b->part);
}

/* The first and the last phase hold set-up and output, which no neighbour has: without a baseline
 * they count for half. */
static void judge_rank(ranking_t *ranking, const inquiry_t *inquiry, const subject_t *subject)
{
    size_t parts = ranking->division.count;
    smm_t *models = model_smms(&ranking->division, &inquiry->run, subject, ALL_PARTS);
    double *distances = from_baselines(ranking, inquiry, subject->rank, models);
    for (size_t part = 0; part < parts; part++) {
        ranked_phase_t *phase = &ranking->phases[part];
        if (models[part].count == 0)
            continue;
        if (isinf(distances[part]))
            distances[part] =
                from_neighbours(ranking, models, part) / (part == 0 || part == parts - 1 ? 2 : 1);
        if (phase->name == NULL || distances[part] > phase->deviation)
            *phase = (ranked_phase_t){
                part, model_part_name(&ranking->division, part, inquiry->conclusion->study->pool),
                distances[part], subject->rank};
    }
    free(distances);
    model_smms_free(models, parts);
}

void model_rank_phases(ranking_t *ranking, const inquiry_t *inquiry)
{
    ranking->phases = heap_zeroed(ranking->division.count * sizeof(ranked_phase_t));
    for (size_t i = 0; i < inquiry->run.count; i++)
        judge_rank(ranking, inquiry, inquiry->run.subjects[i]);
    for (size_t part = 0; part < ranking->division.count; part++)
        if (ranking->phases[part].name != NULL)
            ranking->phases[ranking->phase_count++] = ranking->phases[part];
    heap_sort(ranking->phases, ranking->phase_count, sizeof(ranked_phase_t), by_deviation);
}
