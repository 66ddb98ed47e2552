/* Clusters the ranks of one phase, and ranks them by how much further they are from the others than
 * when all is well. */
#include "tool/report/methods/model/ranking.h"

#include "tool/report/base/heap.h"
#include "tool/report/methods/model/clusters.h"

#include <math.h>
#include <stdlib.h>

/* All kept ranks of a run, in one part. */
typedef struct snapshot {
    const cohort_t *cohort;
    smm_t *models;
    distances_t distances;
} snapshot_t;

/* Time in calls is left out: the ranks that wait for a culprit differ from it there, and from each
 * other. */
static metric_t metric_of_ranks(const ranking_t *ranking)
{
    return (metric_t){.histograms = ranking->metric.histograms, .least = ranking->metric.least};
}

static snapshot_t take_snapshot(const ranking_t *ranking, const cohort_t *cohort, size_t part)
{
    size_t count = cohort->count;
    metric_t metric = metric_of_ranks(ranking);
    snapshot_t made = {cohort,
                       heap_zeroed(count * sizeof(smm_t)),
                       {heap_zeroed(count * count * sizeof(double)), count}};
    for (size_t a = 0; a < count; a++) {
        smm_t *all = model_smms(&ranking->division, cohort, cohort->subjects[a], part);
        made.models[a] = all[part];
        free(all);
        for (size_t b = 0; b < a; b++)
            made.distances.values[a * count + b] = made.distances.values[b * count + a] =
                model_dissimilarity(&made.models[a], &made.models[b], &metric, NULL, NULL);
    }
    return made;
}

static void free_snapshot(snapshot_t *snapshot)
{
    model_smms_free(snapshot->models, snapshot->cohort->count);
    free(snapshot->distances.values);
}

/* The same part of a baseline, else an ordinary part of this run. */
static snapshot_t take_reference(const ranking_t *ranking, const inquiry_t *inquiry)
{
    if (inquiry->baseline_count > 0)
        return take_snapshot(ranking, &inquiry->baselines[0], ranking->shown);
    size_t count = ranking->phase_count, place = count / 2;
    if (place < count && ranking->phases[place].part == ranking->shown)
        place = place + 1 < count ? place + 1 : 0;
    return take_snapshot(ranking, &inquiry->run, count > 0 ? ranking->phases[place].part : 0);
}

static double usual_distance(const snapshot_t *reference, uint32_t rank)
{
    size_t nearest;
    for (size_t i = 0; i < reference->cohort->count; i++)
        if (reference->cohort->subjects[i]->rank == rank)
            return model_neighbour_distance(&reference->distances, i, &nearest);
    return 0;
}

static smm_t copy_model(const smm_t *model)
{
    smm_t copy = *model;
    copy.transitions = model->count > 0
                           ? heap_copy(model->transitions, model->count * sizeof(transition_t))
                           : NULL;
    return copy;
}

static size_t cluster_around(ranking_t *ranking, const snapshot_t *now, size_t centre)
{
    uint32_t rank = now->cohort->subjects[centre]->rank;
    for (size_t i = 0; i < ranking->cluster_count; i++)
        if (ranking->clusters[i].centre == rank)
            return i;
    HEAP_PUSH(ranking->clusters, ranking->cluster_count) =
        (cluster_t){.centre = rank, .model = copy_model(&now->models[centre])};
    return ranking->cluster_count - 1;
}

/* The cluster that has most of the kind's kept ranks, else the largest. A suspect that is a
 * cluster by itself does not count. */
static size_t cluster_of_kind(const ranking_t *ranking, const ranks_t *kind, const size_t *sizes)
{
    size_t *votes = heap_zeroed(ranking->cluster_count * sizeof(size_t)), best = 0;
    for (const ranked_rank_t *at = ranking->ranks; at < ranking->ranks + ranking->rank_count; at++)
        votes[at->cluster] += ranks_contain(kind, at->rank) &&
                              (sizes[at->cluster] > 1 || at->rank != ranking->suspect);
    for (size_t i = 1; i < ranking->cluster_count; i++)
        if (votes[i] != votes[best] ? votes[i] > votes[best] : sizes[i] > sizes[best])
            best = i;
    free(votes);
    return best;
}

/* A rank that was not kept joins the cluster of its kind. */
static void fill_clusters(ranking_t *ranking, const cohort_t *run)
{
    size_t *sizes = heap_zeroed(ranking->cluster_count * sizeof(size_t));
    ranks_t kept = {0};
    for (const ranked_rank_t *at = ranking->ranks; at < ranking->ranks + ranking->rank_count;
         at++) {
        ranks_add(&ranking->clusters[at->cluster].ranks, at->rank);
        ranks_add(&kept, at->rank);
        sizes[at->cluster]++;
    }
    const map_t *kinds = &run->sample->kinds.items;
    for (size_t i = 0; i < kinds->count; i++) {
        const ranks_t *kind = &((const kind_t *)map_at(kinds, i))->ranks;
        ranks_t others = ranks_outside(kind, &kept);
        ranks_merge(&ranking->clusters[cluster_of_kind(ranking, kind, sizes)].ranks, &others);
        ranks_free(&others);
    }
    ranks_free(&kept);
    free(sizes);
}

static int by_score(const void *left, const void *right)
{
    const ranked_rank_t *a = left, *b = right;
    return a->score != b->score ? ORDER(b->score, a->score) : ORDER(a->rank, b->rank);
}

/* The suspect is compared with the centre of its cluster, or if it is that with its nearest
 * neighbour's. */
static void rank_transitions(ranking_t *ranking, const inquiry_t *inquiry, const snapshot_t *now,
                             const size_t *centres)
{
    size_t at = 0, nearest = 0;
    while (at + 1 < now->cohort->count && now->cohort->subjects[at]->rank != ranking->suspect)
        at++;
    model_neighbour_distance(&now->distances, at, &nearest);
    size_t other = centres[at] != at        ? centres[at]
                   : centres[nearest] != at ? centres[nearest]
                                            : nearest;
    ranking->suspect_model = copy_model(&now->models[at]);
    if (other != at)
        model_rank_distinguishing(ranking, &now->models[other]);
    model_rank_unusual(ranking, inquiry, now->models);
}

void model_rank_ranks(ranking_t *ranking, const inquiry_t *inquiry)
{
    snapshot_t now = take_snapshot(ranking, &inquiry->run, ranking->shown);
    snapshot_t reference = take_reference(ranking, inquiry);
    uint64_t wanted = inquiry->options.clusters;
    ranking->threshold = wanted > 0 ? 0 : model_learn_threshold(&reference.distances);
    size_t *centres = model_cluster(&now.distances, wanted > 0 ? wanted : 1,
                                    wanted > 0 ? INFINITY : ranking->threshold);
    for (size_t i = 0, nearest; i < inquiry->run.count; i++) {
        ranked_rank_t ranked = {inquiry->run.subjects[i]->rank,
                                cluster_around(ranking, &now, centres[i]),
                                distance_of(&now.distances, i, centres[i]),
                                model_neighbour_distance(&now.distances, i, &nearest), 0};
        ranked.score = fmax(ranked.from_neighbours - usual_distance(&reference, ranked.rank), 0);
        HEAP_PUSH(ranking->ranks, ranking->rank_count) = ranked;
    }
    fill_clusters(ranking, &inquiry->run);
    heap_sort(ranking->ranks, ranking->rank_count, sizeof(ranked_rank_t), by_score);
    if (ranking->suspect == RANK_UNKNOWN)
        ranking->suspect = ranking->ranks[0].rank;
    rank_transitions(ranking, inquiry, &now, centres);
    free(centres);
    free_snapshot(&reference);
    free_snapshot(&now);
}

void model_ranking_free(ranking_t *ranking)
{
    for (size_t i = 0; i < ranking->cluster_count; i++) {
        ranks_free(&ranking->clusters[i].ranks);
        free(ranking->clusters[i].model.transitions);
    }
    free(ranking->clusters);
    free(ranking->phases);
    free(ranking->ranks);
    free(ranking->suspect_model.transitions);
    free(ranking->distinguishing.items);
    free(ranking->unusual.items);
}
