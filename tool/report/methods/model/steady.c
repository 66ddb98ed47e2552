/* Finds a rank that is slow on an edge all through the run, and ranks that are slow together. */
#include "tool/report/methods/model/inquiry.h"

#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>

enum {
    FEWEST_VISITS = 4,
    STANDARD_ERRORS = 4,
    COLD_CACHES = 20000, /* what a visit may cost more when the core has just run something else */
    LEADER_FACTOR = 4,
    LEAST_WORK = 100000, /* for a visit to count as work */
};

/* Ratios that are tolerated: to the slowest peer, to the rank's own baseline once the other ranks'
 * change is taken out, and to the baseline alone. */
static const double over_peers = 1.6, over_habit = 1.3, over_baseline = 2.2;

/* The share of a thread's visits that may be faster than its pace. The test of episodes finds what
 * leaves more of them alone. */
static const double pace_share = 0.25;

/* The pace of one thread, and what it would be if the thread were well. */
typedef struct pace {
    const series_t *series;
    double level, wall;
    double fair, fair_wall, fair_mean;
    double deviation; /* of those that it is compared with */
    bool with_node;   /* the other ranks of its node are as slow, and so are no peers */
} pace_t;

static double wall_level(const series_t *series)
{
    return model_level(series, GAUGE_WALL, pace_share);
}

static double mean_of(const series_t *series, gauge_t gauge)
{
    return model_value(&series->all, gauge) / series->all.gap.count;
}

/* The rank's own series in a baseline. If the baseline's sample lacks the rank, it has the slowest
 * one, which the rank was no slower than. */
static const series_t *habit_of(const cohort_t *baseline, const series_t *series, gauge_t gauge)
{
    const group_t *group = model_cohort_group(baseline, series->key);
    if (group == NULL || !model_is_sampled(baseline) ||
        model_cohort_rank(baseline, series_rank(series)) != NULL)
        return model_cohort_series(baseline, series_rank(series), series->key);
    const series_t *slowest = NULL;
    for (size_t i = 0; i < group->count; i++)
        if (series_rank(group->members[i]) != 0 &&
            (slowest == NULL || mean_of(group->members[i], gauge) > mean_of(slowest, gauge)))
            slowest = group->members[i];
    return slowest;
}

/* False if no baseline has the edge on that rank. */
static bool pace_of_baselines(const inquiry_t *inquiry, pace_t *pace, gauge_t gauge)
{
    bool found = false;
    for (size_t i = 0; i < inquiry->baseline_count; i++) {
        const series_t *base = habit_of(&inquiry->baselines[i], pace->series, gauge);
        if (base == NULL)
            continue;
        pace->fair = fmax(pace->fair, model_level(base, gauge, pace_share));
        pace->fair_wall = found ? fmin(pace->fair_wall, wall_level(base)) : wall_level(base);
        pace->fair_mean = fmax(pace->fair_mean, mean_of(base, gauge));
        timing_t rest = model_without_longest(&base->all.gap);
        pace->deviation = fmax(pace->deviation, model_deviation(&rest));
        found = true;
    }
    return found;
}

static void accuse(inquiry_t *inquiry, const pace_t *pace, gauge_t gauge, double ratio,
                   bool by_baseline)
{
    const series_t *series = pace->series;
    double visits = series->all.gap.count, excess = pace->level - pace->fair;
    double mean = mean_of(series, gauge);
    double strength = visits * (pace->level - ratio * pace->fair) -
                      STANDARD_ERRORS * pace->deviation * sqrt(visits);
    if (strength <= EVIDENCE_SHARE * inquiry->floor || pace->wall - pace->fair_wall < excess / 2 ||
        mean - pace->fair_mean < excess / 2 ||
        (!by_baseline && 2 * series->all.in_files > series->all.gap.sum))
        return;
    evidence_t evidence = model_evidence_of(series);
    for (const cell_t *cell = series->cells; cell < series->cells + series->cell_count; cell++) {
        double level = model_value(cell, gauge) / cell->gap.count;
        bool cold = cell->gap.visit == 1 && cell->gap.count == 1 && series->cell_count > 1 &&
                    model_value(cell + 1, gauge) / cell[1].gap.count <= pace->fair + excess / 2;
        if (level > pace->fair + excess / 2 && !cold)
            model_evidence_add(&evidence, cell, gauge, cell->gap.count * pace->fair_wall);
    }
    evidence.extent = evidence.visits > 0.9 * visits ? EXTENT_THROUGHOUT : EXTENT_PASSING;
    evidence.by_baseline = by_baseline;
    evidence.strength = strength;
    evidence.bursts = 1;
    evidence.cause = gauge == GAUGE_SLEPT ? CAUSE_SLEPT : CAUSE_COMPUTED;
    if (evidence.visits > 0 && model_is_outlier(inquiry, &evidence))
        model_evidence_file(inquiry, evidence, evidence.slept * pace->fair / pace->level);
    else
        ranks_free(&evidence.phases);
}

static uint64_t host_of(const pace_t *pace)
{
    return pace->series->track->subject->host;
}

/* Whether all ranks of this one's node are slower than any of the many elsewhere. */
static bool node_is_slow(const pace_t *paces, size_t count, const pace_t *pace)
{
    double least = INFINITY, elsewhere = 0;
    size_t here = 0;
    for (size_t i = 0; i < count; i++) {
        if (host_of(&paces[i]) != host_of(pace)) {
            elsewhere = fmax(elsewhere, paces[i].level);
            continue;
        }
        least = fmin(least, paces[i].level);
        here++;
    }
    return here > 1 && 4 * here <= count && least > over_peers * elsewhere;
}

static bool is_peer(const pace_t *pace, const subject_t *other)
{
    return pace->with_node ? other->host != host_of(pace) : other != pace->series->track->subject;
}

/* Work that other ranks do elsewhere, as in a pipeline, is not more work. */
static bool has_more_work(const cohort_t *run, const pace_t *pace)
{
    const track_t *track = pace->series->track;
    double excess = (pace->level - pace->fair) * pace->series->all.gap.count;
    for (size_t i = 0; i < run->count; i++)
        if (is_peer(pace, run->subjects[i]) && run->subjects[i]->rank != 0 &&
            track->own - run->subjects[i]->main->own < excess / 2)
            return false;
    return true;
}

/* Rank 0 often has more to do, but not many times as much in the code where its peers work most. */
static bool may_be_leading(const pace_t *paces, size_t count, const pace_t *pace)
{
    if (series_rank(pace->series) != 0)
        return false;
    double level = model_level(pace->series, GAUGE_OWN, pace_share);
    for (size_t i = 0; i < count; i++) {
        const series_t *peer = paces[i].series;
        double theirs = model_level(peer, GAUGE_OWN, pace_share);
        if (series_rank(peer) != 0 && is_peer(pace, peer->track->subject) &&
            (peer->key != pace->series->key || theirs < LEAST_WORK ||
             level < LEADER_FACTOR * theirs || 2 * peer->all.gap.sum < peer->track->own))
            return true;
    }
    return false;
}

/* A rank with calls of its own may have more to do. */
static void compare_with_peers(inquiry_t *inquiry, const pace_t *paces, size_t count, size_t slow,
                               gauge_t gauge)
{
    pace_t pace = paces[slow];
    const subject_t *subject = pace.series->track->subject;
    pace.with_node = node_is_slow(paces, count, &pace);
    double *walls = heap_zeroed(2 * count * sizeof(double)), *deviations = walls + count;
    size_t peers = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_peer(&pace, paces[i].series->track->subject))
            continue;
        timing_t rest = model_without_longest(&paces[i].series->all.gap);
        pace.fair = fmax(pace.fair, paces[i].level);
        pace.fair_mean += mean_of(paces[i].series, gauge);
        deviations[peers] = model_deviation(&rest);
        walls[peers++] = paces[i].wall;
    }
    pace.fair_mean /= fmax((double)peers, 1);
    pace.fair_wall = model_quantile(walls, peers, 0.5);
    pace.deviation = model_quantile(deviations, peers, 0.5);
    free(walls);
    if (peers >= 2 && pace.level > over_peers * pace.fair && !may_be_leading(paces, count, &pace) &&
        has_more_work(&inquiry->run, &pace) && !model_cohort_has_own_role(&inquiry->run, subject))
        accuse(inquiry, &pace, gauge, over_peers, false);
}

/* The machine may be faster or slower today: most ranks' change is no one's fault. */
static void compare_with_habit(inquiry_t *inquiry, const pace_t *paces, size_t count, size_t slow,
                               gauge_t gauge)
{
    pace_t pace = paces[slow];
    double *drifts = heap_zeroed(2 * count * sizeof(double)), *walls = drifts + count;
    size_t peers = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == slow || paces[i].fair_wall <= 0)
            continue;
        drifts[peers] = paces[i].fair > 0 ? paces[i].level / paces[i].fair : 1;
        walls[peers++] = paces[i].wall / paces[i].fair_wall;
    }
    pace.fair *= fmax(model_quantile(drifts, peers, count > 4 ? 0.8 : 1), 0.9);
    pace.fair_wall *= fmax(model_quantile(walls, peers, 0.49), 1);
    free(drifts);
    if (peers > 0)
        accuse(inquiry, &pace, gauge, peers > 1 ? over_habit : over_peers, true);
}

static void find_steady(inquiry_t *inquiry, const group_t *group, gauge_t gauge)
{
    pace_t *paces = heap_zeroed(group->count * sizeof(*paces));
    bool *guided = heap_zeroed(group->count);
    for (size_t i = 0; i < group->count; i++) {
        const series_t *series = group->members[i];
        paces[i] = (pace_t){.series = series,
                            .level = model_level(series, gauge, pace_share),
                            .wall = wall_level(series)};
        guided[i] = pace_of_baselines(inquiry, &paces[i], gauge);
    }
    for (size_t i = 0; i < group->count; i++)
        if (paces[i].series->key == group->key && paces[i].series->all.gap.count >= FEWEST_VISITS)
            (guided[i] ? compare_with_habit : compare_with_peers)(inquiry, paces, group->count, i,
                                                                  gauge);
    free(guided);
    free(paces);
}

void model_find_steady(inquiry_t *inquiry, const group_t *group)
{
    find_steady(inquiry, group, GAUGE_OWN);
    find_steady(inquiry, group, GAUGE_SLEPT);
}

/* The visits that took far longer than in any baseline. Its `strength` is not above 0 if there are
 * none. */
static evidence_t compare_with_baselines(const inquiry_t *inquiry, const series_t *series)
{
    evidence_t evidence = model_evidence_of(series);
    pace_t pace = {.series = series};
    double total = 0;
    if (!pace_of_baselines(inquiry, &pace, GAUGE_OWN))
        return evidence;
    for (const cell_t *cell = series->cells; cell < series->cells + series->cell_count; cell++) {
        double own = 0, wall = 0;
        for (size_t i = 0; i < inquiry->baseline_count; i++) {
            const series_t *base = habit_of(&inquiry->baselines[i], series, GAUGE_OWN);
            own = base ? fmax(own, model_baseline_value(base, series, cell, GAUGE_OWN)) : own;
            wall = base ? fmax(wall, model_baseline_value(base, series, cell, GAUGE_WALL)) : wall;
        }
        double excused = fmax(cell->gap.visit == 1 ? cell->gap.most : 0, cell->in_files);
        double beyond = cell->gap.sum - excused - over_baseline * own -
                        COLD_CACHES * cell->gap.count -
                        STANDARD_ERRORS * pace.deviation * sqrt(cell->gap.count);
        total += cell->gap.sum - own;
        if (beyond <= 0 || model_value(cell, GAUGE_WALL) < over_habit * wall)
            continue;
        model_evidence_add(&evidence, cell, GAUGE_OWN, wall);
        evidence.strength += beyond;
    }
    double visits_per_cell = series->all.gap.count / (double)series->cell_count;
    evidence.strength =
        fmin(evidence.strength, total) - STANDARD_ERRORS * pace.deviation * sqrt(visits_per_cell);
    evidence.extent =
        evidence.visits > 0.75 * series->all.gap.count ? EXTENT_THROUGHOUT : EXTENT_PASSING;
    evidence.by_baseline = true;
    evidence.bursts = 1;
    return evidence;
}

void model_find_common(inquiry_t *inquiry, const group_t *group)
{
    if (inquiry->baseline_count == 0)
        return;
    evidence_t *slow = NULL;
    size_t count = 0;
    for (size_t i = 0; i < group->count; i++) {
        evidence_t evidence = compare_with_baselines(inquiry, group->members[i]);
        if (evidence.strength > fmax(inquiry->floor / 2, group->members[i]->track->own / 50))
            HEAP_PUSH(slow, count) = evidence;
        else
            ranks_free(&evidence.phases);
    }
    /* The other tests are better for a few ranks among many. */
    for (size_t i = 0; i < count; i++) {
        if (count == group->count || (count > 1 && 4 * count > group->count))
            model_evidence_file(inquiry, slow[i], 0);
        else
            ranks_free(&slow[i].phases);
    }
    free(slow);
}
