/* Builds semi-Markov models, and measures their dissimilarity. */
#include "tool/report/methods/model/smm.h"

#include "tool/report/base/heap.h"
#include "tool/report/methods/model/visits.h"

#include <math.h>
#include <stdlib.h>

static int by_state(const void *a, const void *b)
{
    return ORDER(((const transition_t *)a)->series->from.key,
                 ((const transition_t *)b)->series->from.key);
}

static int by_key(const void *a, const void *b)
{
    return ORDER(((const transition_t *)a)->series->key, ((const transition_t *)b)->series->key);
}

/* The time between polls is waiting, and their number says nothing of the program's course. */
static double steps_of(const transition_t *transition)
{
    return series_polls(transition->series) ? 0 : transition->cell.gap.count;
}

static void join_threads(smm_t *model)
{
    size_t count = 0;
    heap_sort(model->transitions, model->count, sizeof(transition_t), by_key);
    for (size_t i = 0; i < model->count; i++) {
        if (count > 0 && by_key(&model->transitions[count - 1], &model->transitions[i]) == 0)
            model_cell_add(&model->transitions[count - 1].cell, &model->transitions[i].cell);
        else
            model->transitions[count++] = model->transitions[i];
    }
    model->count = count;
}

static void find_probabilities(smm_t *model)
{
    transition_t *all = model->transitions;
    double steps = 0;
    heap_sort(all, model->count, sizeof(*all), by_state);
    for (size_t i = 0; i < model->count; i++) {
        steps += steps_of(&all[i]);
        model->own += series_polls(all[i].series) ? 0 : all[i].cell.gap.sum;
        model->waited += all[i].cell.call.sum;
    }
    for (size_t first = 0, end = 0; first < model->count; first = end) {
        double visits = 0, own_steps = 0;
        for (; end < model->count && by_state(&all[first], &all[end]) == 0; end++) {
            visits += all[end].cell.gap.count;
            own_steps += steps_of(&all[end]);
        }
        for (size_t i = first; i < end; i++) {
            all[i].probability = all[i].cell.gap.count / visits;
            all[i].state_share = own_steps / fmax(steps, 1);
        }
    }
    heap_sort(all, model->count, sizeof(*all), by_key);
}

smm_t *model_smms(const division_t *division, const cohort_t *cohort, const subject_t *subject,
                  size_t only)
{
    smm_t *models = heap_zeroed(division->count * sizeof(*models));
    for (size_t t = 0; t < subject->track_count; t++) {
        const track_t *track = &subject->tracks[t];
        size_t *parts = model_parts(division, cohort, track);
        for (const series_t *at = track->series; at < track->series + track->series_count; at++) {
            for (const cell_t *cell = at->cells; cell < at->cells + at->cell_count; cell++) {
                smm_t *model = &models[parts[cell->window]];
                if (only == ALL_PARTS || only == parts[cell->window])
                    HEAP_PUSH(model->transitions, model->count) = (transition_t){at, *cell, 0, 0};
            }
        }
        free(parts);
    }
    for (size_t i = 0; i < division->count; i++) {
        join_threads(&models[i]);
        find_probabilities(&models[i]);
    }
    return models;
}

void model_smms_free(smm_t *models, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(models[i].transitions);
    free(models);
}

/* No code repeats its time exactly, so no density is narrower than this. */
static double variance_of(const timing_t *timing)
{
    const double least_share = 0.25, least_ns = 1000;
    double least = least_share * timing->sum / timing->count + least_ns;
    return fmax(pow(model_deviation(timing), 2), least * least);
}

/* These two give the inner product of densities that are scaled to an L2 norm of 1, so that long
 * and short times count alike. */
static double gaussian_product(const timing_t *a, const timing_t *b)
{
    double first = variance_of(a), second = variance_of(b);
    double apart = a->sum / a->count - b->sum / b->count;
    return sqrt(2 * sqrt(first * second) / (first + second)) *
           exp(-apart * apart / (2 * (first + second)));
}

/* A time near the edge of a bucket is as much in the next one. */
static double smoothed(const timing_t *timing, size_t bucket)
{
    return timing->shares[bucket] +
           ((bucket > 0 ? timing->shares[bucket - 1] : 0) +
            (bucket + 1 < MODEL_BUCKETS ? timing->shares[bucket + 1] : 0)) /
               2.0;
}

static double histogram_product(const timing_t *a, const timing_t *b)
{
    double product = 0, first = 0, second = 0;
    for (size_t i = 0; i < MODEL_BUCKETS; i++) {
        double ours = smoothed(a, i), theirs = smoothed(b, i);
        product += ours * theirs;
        first += ours * ours;
        second += theirs * theirs;
    }
    return first > 0 && second > 0 ? product / sqrt(first * second) : 1;
}

/* Half the square of the L2 distance, weighted by the edge's share of the time. */
static double time_square(const timing_t *a, const timing_t *b, double whole, bool histograms)
{
    const double negligible = 1e-4;
    double share = fmax(a->sum, b->sum) / whole;
    if (a->count == 0 || b->count == 0 || share < negligible)
        return a->count == b->count ? 0 : share / 2;
    return share * fmax(1 - (histograms ? histogram_product(a, b) : gaussian_product(a, b)), 0);
}

double model_dissimilarity(const smm_t *ours, const smm_t *theirs, const metric_t *metric,
                           smm_visitor_t visitor, void *context)
{
    static const transition_t none;
    double own = fmax(fmax(ours->own, theirs->own), fmax(metric->least, 1));
    double waited = fmax(fmax(ours->waited, theirs->waited), own), flows = 0, times = 0;
    for (size_t i = 0, k = 0; i < ours->count || k < theirs->count;) {
        int order = i == ours->count     ? 1
                    : k == theirs->count ? -1
                                         : by_key(&ours->transitions[i], &theirs->transitions[k]);
        const transition_t *a = order <= 0 ? &ours->transitions[i++] : &none;
        const transition_t *b = order >= 0 ? &theirs->transitions[k++] : &none;
        if (series_polls(order <= 0 ? a->series : b->series))
            continue;
        double flow =
            fmax(a->state_share, b->state_share) * pow(a->probability - b->probability, 2) / 2;
        double time = time_square(&a->cell.gap, &b->cell.gap, own, metric->histograms);
        if (metric->waiting > 0)
            time += metric->waiting *
                    time_square(&a->cell.call, &b->cell.call, waited, metric->histograms);
        flows += flow;
        times += time;
        if (visitor != NULL)
            visitor(order <= 0 ? a : NULL, order >= 0 ? b : NULL, flow + time, context);
    }
    return sqrt(flows) + sqrt(times);
}
