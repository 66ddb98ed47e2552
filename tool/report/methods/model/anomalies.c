/* Joins evidence into anomalies, drops those that follow from another, and puts the origin first.
 */
#include "tool/report/methods/model/anomalies.h"

#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ANOMALIES = 8,
    THREAD_WEIGHT = 4,
    COMPARABLE = 3, /* an anomaly within this factor of the greatest may be its origin */
};

static uint32_t rank_of(const evidence_t *evidence)
{
    return evidence->track->subject->rank;
}

/* A busy thread explains code that was slowed by not much more than the thread ran, and any wait
 * for a core.
 */
static double weight_of(const evidence_t *evidence)
{
    if (evidence->cause == CAUSE_CROWDED)
        return evidence->strength / 16;
    if (evidence->cause == CAUSE_THREAD)
        return THREAD_WEIGHT * evidence->others;
    return fmax(fmin(evidence_excess(evidence), evidence->observed - evidence->lost),
                evidence->strength);
}

static int by_weight(const void *left, const void *right)
{
    const evidence_t *a = left, *b = right;
    int order = ORDER(weight_of(b), weight_of(a));
    order = order != 0 ? order : ORDER(rank_of(a), rank_of(b));
    return order != 0 ? order : ORDER(a->from.key, b->from.key);
}

static bool overlap(const evidence_t *a, const evidence_t *b)
{
    return a->began <= b->ended && b->began <= a->ended;
}

/* On one rank: at the same time, or in neighbouring windows. */
static bool is_same_spell(const evidence_t *lead, const evidence_t *other)
{
    size_t apart =
        lead->window > other->window ? lead->window - other->window : other->window - lead->window;
    bool alike = (lead->extent == EXTENT_THROUGHOUT) == (other->extent == EXTENT_THROUGHOUT) ||
                 COMPARABLE * weight_of(other) < weight_of(lead) || other->cause == CAUSE_CROWDED;
    return rank_of(lead) == rank_of(other) && alike &&
           (overlap(lead, other) || (lead->track == other->track && apart <= 1));
}

static bool is_shared(const evidence_t *lead, const evidence_t *other)
{
    bool of_core = lead->cause == CAUSE_THREAD || lead->cause == CAUSE_CROWDED;
    return lead->cause == other->cause &&
           (of_core || (lead->from.key == other->from.key && lead->to.key == other->to.key)) &&
           (overlap(lead, other) || (lead->by_baseline && lead->phase == other->phase));
}

static bool absorb(anomaly_t *anomaly, const evidence_t *evidence)
{
    const evidence_t *lead = anomaly->lead;
    if (is_same_spell(lead, evidence)) {
        bool adds = evidence->cause <= CAUSE_FILES && lead->cause <= CAUSE_FILES;
        anomaly->edges += adds;
        anomaly->excess += adds ? evidence_excess(evidence) : 0;
        anomaly->strength += adds ? evidence->strength : 0;
        if (adds && lead->extent != EXTENT_OPEN && evidence->began < anomaly->onset->began &&
            2 * weight_of(evidence) > weight_of(lead))
            anomaly->onset = evidence;
        return true;
    }
    if (rank_of(evidence) == rank_of(lead))
        return false;
    if (is_shared(lead, evidence) && 2 * COMPARABLE * weight_of(evidence) > weight_of(lead)) {
        ranks_add(&anomaly->ranks, rank_of(evidence));
        return true;
    }
    return ranks_contain(&anomaly->ranks, rank_of(evidence)) && overlap(lead, evidence);
}

static bool polls(const evidence_t *evidence)
{
    return evidence->from.polls && evidence->to.polls;
}

static bool is_large(const anomaly_t *anomaly, double floor)
{
    if (anomaly->lead->cause == CAUSE_THREAD || anomaly->lead->cause == CAUSE_DETOUR)
        return true;
    /* Code that spins until a set time gets little CPU time on a crowded machine. */
    return (anomaly->excess >= floor && anomaly->strength >= floor / 2) ||
           (anomaly->excess >= 2 * floor && anomaly->strength >= floor / 6 &&
            2 * anomaly->lead->lost > anomaly->lead->observed && !polls(anomaly->lead));
}

/* A rank that waits by sleeping looks like a culprit. But it began later, and it ended when the
 * culprit did. Likewise a busy thread takes the core from other ranks. */
static bool follows_from(const evidence_t *later, const evidence_t *origin)
{
    if (!overlap(later, origin) || rank_of(later) == rank_of(origin))
        return false;
    if (later->cause == CAUSE_CROWDED)
        return origin->cause != CAUSE_CROWDED && 2 * evidence_excess(origin) > later->lost / 4;
    if (origin->cause == CAUSE_CROWDED || evidence_excess(origin) < evidence_excess(later) / 2)
        return false;
    if (polls(later) || later->cause == CAUSE_BLOCKED)
        return !polls(origin) && origin->cause != CAUSE_BLOCKED;
    return later->cause == CAUSE_SLEPT && later->visits == 1 && origin->visits == 1 &&
           later->began > origin->began && later->ended >= origin->ended &&
           later->ended - origin->ended < (origin->ended - origin->began) / 10;
}

static bool is_consequence(const anomalies_t *all, const anomaly_t *anomaly, double floor)
{
    for (const anomaly_t *other = all->items; other < all->items + all->count; other++)
        if (other != anomaly && is_large(other, floor) && follows_from(anomaly->lead, other->lead))
            return true;
    return false;
}

/* The list is in order of weight. Of those that are comparable, the earliest goes first. */
static void put_origin_first(anomalies_t *anomalies)
{
    anomaly_t *items = anomalies->items;
    size_t origin = 0;
    for (size_t i = 1; i < anomalies->count; i++)
        if (COMPARABLE * weight_of(items[i].lead) >= weight_of(items[0].lead) &&
            items[i].lead->extent != EXTENT_THROUGHOUT &&
            (items[i].onset->began < items[origin].onset->began ||
             items[origin].lead->extent == EXTENT_THROUGHOUT))
            origin = i;
    if (origin == 0)
        return;
    anomaly_t first = items[origin];
    memmove(items + 1, items, origin * sizeof(*items));
    items[0] = first;
}

anomalies_t model_anomalies(inquiry_t *inquiry)
{
    anomalies_t all = {0}, kept = {0};
    heap_sort(inquiry->evidence, inquiry->evidence_count, sizeof(evidence_t), by_weight);
    for (size_t i = 0; i < inquiry->evidence_count; i++) {
        const evidence_t *evidence = &inquiry->evidence[i];
        size_t at = 0;
        while (at < all.count && !absorb(&all.items[at], evidence))
            at++;
        if (at < all.count)
            continue;
        anomaly_t anomaly = {evidence,           evidence, {0}, 1, evidence_excess(evidence),
                             evidence->strength, false};
        ranks_add(&anomaly.ranks, rank_of(evidence));
        HEAP_PUSH(all.items, all.count) = anomaly;
    }
    for (anomaly_t *at = all.items; at < all.items + all.count; at++) {
        if (kept.count == MOST_ANOMALIES || !is_large(at, inquiry->floor) ||
            is_consequence(&all, at, inquiry->floor))
            continue;
        if (ranks_size(&at->ranks) > 1)
            at->has_more = model_add_fellows(inquiry, at->lead, &at->ranks);
        HEAP_PUSH(kept.items, kept.count) = *at;
        at->ranks = (ranks_t){0};
    }
    model_anomalies_free(&all);
    put_origin_first(&kept);
    return kept;
}

void model_anomalies_free(anomalies_t *anomalies)
{
    for (size_t i = 0; i < anomalies->count; i++)
        ranks_free(&anomalies->items[i].ranks);
    free(anomalies->items);
}
