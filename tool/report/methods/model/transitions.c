/* Ranks transitions in two ways: by how much they set the suspect apart from other ranks, and by
 * how unlikely their longest visit is. */
#include "tool/report/methods/model/ranking.h"

#include "tool/report/base/heap.h"

#include <math.h>

enum {
    LISTED = 10
};

static int by_score(const void *left, const void *right)
{
    const ranked_edge_t *a = left, *b = right;
    int order = ORDER(b->score, a->score);
    order = order != 0 ? order : ORDER(a->rank, b->rank);
    order = order != 0 ? order : ORDER(a->from.key, b->from.key);
    return order != 0 ? order : ORDER(a->to.key, b->to.key);
}

static void keep_best(ranked_edges_t *edges)
{
    heap_sort(edges->items, edges->count, sizeof(ranked_edge_t), by_score);
    edges->count = edges->count < LISTED ? edges->count : LISTED;
}

static double mean_of(const transition_t *transition)
{
    return transition != NULL ? transition->cell.gap.sum / transition->cell.gap.count : 0;
}

static void note_difference(const transition_t *ours, const transition_t *theirs, double square,
                            void *context)
{
    ranking_t *ranking = context;
    const series_t *series = (ours != NULL ? ours : theirs)->series;
    if (square > 0)
        HEAP_PUSH(ranking->distinguishing.items, ranking->distinguishing.count) =
            (ranked_edge_t){series->from, series->to,      ranking->suspect,
                            sqrt(square), mean_of(theirs), mean_of(ours)};
}

void model_rank_distinguishing(ranking_t *ranking, const smm_t *normal)
{
    metric_t metric = {.histograms = ranking->metric.histograms, .least = ranking->metric.least};
    model_dissimilarity(&ranking->suspect_model, normal, &metric, note_difference, ranking);
    keep_best(&ranking->distinguishing);
}

static void add_visits(timing_t *all, const cohort_t *cohort, uint64_t key)
{
    const group_t *group = model_cohort_group(cohort, key);
    for (size_t i = 0; group != NULL && i < group->count; i++) {
        all->count += group->members[i]->all.gap.count;
        all->sum += group->members[i]->all.gap.sum;
        all->squares += group->members[i]->all.gap.squares;
    }
}

/* The score is in standard deviations of the edge's other visits, on all ranks and in all runs. A
 * deviation counts as a millisecond more than it is, or any interrupt would lead the list. */
void model_rank_unusual(ranking_t *ranking, const inquiry_t *inquiry, const smm_t *models)
{
    const double jitter = 1e6;
    for (size_t i = 0; i < inquiry->run.count; i++) {
        for (size_t k = 0; k < models[i].count; k++) {
            const series_t *series = models[i].transitions[k].series;
            timing_t all = {.most = models[i].transitions[k].cell.gap.most};
            add_visits(&all, &inquiry->run, series->key);
            for (size_t b = 0; b < inquiry->baseline_count; b++)
                add_visits(&all, &inquiry->baselines[b], series->key);
            timing_t rest = model_without_longest(&all);
            double mean = rest.sum / fmax(rest.count, 1);
            if (rest.count > 0 && all.most > mean)
                HEAP_PUSH(ranking->unusual.items, ranking->unusual.count) =
                    (ranked_edge_t){series->from,
                                    series->to,
                                    series_rank(series),
                                    (all.most - mean) / (model_deviation(&rest) + jitter),
                                    mean,
                                    all.most};
        }
    }
    keep_best(&ranking->unusual);
}
