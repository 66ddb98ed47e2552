/* Finds a rank that sent a message to MPI_PROC_NULL where it should have gone to a rank. Ranks at a
 * boundary do so in every round, and the stages of a pipeline all do so at its ends. */
#include "tool/report/methods/model/inquiry.h"

static uint64_t senders(const cohort_t *cohort, const node_t *node)
{
    const standings_t *standings = &cohort->sample->standings;
    return model_takers(standings, model_void_key(node, false)) +
           model_takers(standings, model_void_key(node, true));
}

static bool has_voids(const subject_t *subject, const node_t *node)
{
    for (const track_t *at = subject->tracks; at < subject->tracks + subject->track_count; at++)
        for (size_t i = 0; i < at->void_count; i++)
            if (at->voids[i].node.key == node->key)
                return true;
    return false;
}

static bool is_odd(const inquiry_t *inquiry, uint32_t rank, const voids_t *voids)
{
    for (size_t i = 0; i < inquiry->baseline_count; i++) {
        const subject_t *base = model_cohort_rank(&inquiry->baselines[i], rank);
        if (base != NULL ? has_voids(base, &voids->node)
                         : senders(&inquiry->baselines[i], &voids->node) > 0)
            return false;
    }
    if (model_voids_are_exceptions(voids->count, voids->visits))
        return true;
    return voids->count == 1 && (inquiry->baseline_count > 0 ||
                                 (voids->visits > 2 && senders(&inquiry->run, &voids->node) == 1));
}

static evidence_t describe(const series_t *series, const voids_t *voids)
{
    const track_t *track = series->track;
    evidence_t evidence = {.track = track,
                           .series = series,
                           .from = voids->node,
                           .cause = CAUSE_DETOUR,
                           .is_void = true,
                           .visits = (double)voids->count,
                           .bursts = 1,
                           .began = voids->began,
                           .ended = voids->began,
                           .phase = voids->phase};
    while (evidence.window + 1 < track->window_count &&
           track->windows[evidence.window + 1].began < voids->began)
        evidence.window++;
    return evidence;
}

bool model_find_void(const inquiry_t *inquiry, evidence_t *evidence)
{
    const voids_t *found = NULL;
    const series_t *series = NULL;
    for (size_t i = 0; i < inquiry->run.count; i++) {
        const subject_t *subject = inquiry->run.subjects[i];
        for (const track_t *at = subject->tracks; at < subject->tracks + subject->track_count;
             at++) {
            for (size_t k = 0; k < at->void_count; k++) {
                if (!is_odd(inquiry, subject->rank, &at->voids[k]))
                    continue;
                if (found != NULL)
                    return false;
                found = &at->voids[k];
                series = model_series_find(at, found->edge);
            }
        }
    }
    if (series == NULL ||
        (inquiry->baseline_count == 0 &&
         model_takers(&inquiry->run.sample->standings, model_void_key(&found->node, true)) > 1))
        return false;
    *evidence = describe(series, found);
    evidence->by_baseline = inquiry->baseline_count > 0;
    return true;
}
