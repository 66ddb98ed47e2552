/* Checks evidence from a sample against the scores of all ranks.
 *
 * The ranks that are kept include the most extreme of a great many, which stand out among the rest
 * of the sample even if all is well. So a rank must also lie above a gap in the scores of all
 * ranks, and beyond what the tail below that gap can reach by chance. */
#include "tool/report/methods/model/inquiry.h"

#include <math.h>
#include <sys/param.h>

enum {
    MOST_OUTLIERS = 256,
    MOST_FITTED = 128,
    FEWEST_FOR_SHAPE = 8,
    LONERS = 3, /* ranks that may each have a fault of their own */
    FEW_TAKERS = 16,
    SMALL_JOB = 128, /* ranks, for whose noise the floor is set */
};

/* That a fitted tail passes its reach. With the errors of the fit, it is some times as likely. */
static const double chance = 0.002;

/* Ratios that a gap must have anyway, below one rank and below several. */
static const double least_gap = 1.5, least_shared_gap = 2;

/* A fit to a few scores can reach almost anywhere, so a gap of this ratio is enough. */
static const double sure_gap = 8;

/* Ranks are fellows of one whose excess is within this factor of theirs. */
static const double comparable = 3;

/* A board, seen as the excess of each score over the mean. */
typedef struct tail {
    const board_t *board;
    uint64_t takers;
    double mean;
    double cushion; /* added to each excess, as small ones may have any ratios */
} tail_t;

/* The first so many ranks of a tail stand out. */
typedef struct outliers {
    tail_t tail;
    size_t count;
    size_t place; /* of the rank in question */
} outliers_t;

/* Without those that may be outliers. Masters, say, would raise it above the whole tail. */
static double trimmed_mean(const board_t *board, uint64_t takers)
{
    size_t count = MIN(board->count, takers / 4);
    double total = (double)board->total;
    for (size_t i = 0; i < count; i++)
        total -= (double)board->entries[i].score;
    return fmax(total, 0) / fmax((double)(takers - count), 1);
}

static tail_t tail_of(const inquiry_t *inquiry, const board_t *board, uint64_t takers)
{
    return (tail_t){board, takers, trimmed_mean(board, takers),
                    fmax(EVIDENCE_SHARE * inquiry->floor / 1000, 1)};
}

static double excess_of(const tail_t *tail, double score)
{
    return fmax(score - tail->mean, 0) + tail->cushion;
}

static double score_at(const tail_t *tail, size_t place)
{
    return place < tail->board->count ? (double)tail->board->entries[place].score : 0;
}

static double excess_at(const tail_t *tail, size_t place)
{
    return excess_of(tail, score_at(tail, place));
}

/* How many scores from this place on make up the tail: the upper half of those that matter. */
static size_t length_from(const tail_t *tail, size_t place)
{
    size_t count = 0;
    while (place + count < tail->board->count && excess_at(tail, place + count) > 2 * tail->cushion)
        count++;
    return MIN(MAX(count / 2, MIN(count, FEWEST_FOR_SHAPE)), MOST_FITTED);
}

/* The excess that chance may give to one above this place. A generalised Pareto distribution is
 * fitted by probability-weighted moments. Its shape is taken no lighter than exponential, and is
 * raised for the estimate's bias and its error. */
static double reach(const tail_t *tail, size_t place)
{
    size_t length = length_from(tail, place);
    double count = (double)length, base = excess_at(tail, place + length), mean = 0, weighted = 0;
    for (size_t i = 0; i < length; i++) {
        double beyond = (excess_at(tail, place + i) - base) / count;
        mean += beyond;
        weighted += beyond * ((double)i + 0.35) / count;
    }
    double shape = length >= FEWEST_FOR_SHAPE && mean > 2 * weighted
                       ? fmin(fmax(2 - mean / (mean - 2 * weighted), 0), 0.8)
                       : 0;
    double scale = mean * (1 - shape);
    shape = 1.15 * shape + 0.5 / sqrt(fmax(count, FEWEST_FOR_SHAPE));
    return fmin(base + scale * (pow(count / chance, shape) - 1) / shape,
                sure_gap * excess_at(tail, place));
}

/* Single long visits that are scattered over the nodes and over the run are the machine's noise.
 * Those that one fault caused share a node or a moment. */
static bool have_one_cause(const inquiry_t *inquiry, const evidence_t *evidence, const tail_t *tail,
                           size_t count)
{
    const subject_t *subject = evidence->track->subject;
    size_t kept = 0, alike = 0;
    if (count <= LONERS || evidence->visits > LONERS)
        return true;
    for (size_t i = 0; i < count; i++) {
        const series_t *other =
            model_cohort_series(&inquiry->run, tail->board->entries[i].rank, evidence->series->key);
        if (other == NULL || other->track->subject == subject)
            continue;
        const timing_t *timing =
            evidence->cause == CAUSE_BLOCKED ? &other->all.call : &other->all.gap;
        kept++;
        alike +=
            other->track->subject->host == subject->host ||
            (timing->began < evidence->ended && timing->began + timing->most > evidence->began);
    }
    return alike > 1 && 2 * alike > kept;
}

/* The ranks above the lowest gap. */
static size_t above_gap(const inquiry_t *inquiry, const evidence_t *evidence, const tail_t *tail)
{
    size_t count = MIN(tail->takers / 4, MOST_OUTLIERS);
    for (; count > 0; count--) {
        double least = excess_at(tail, count - 1);
        if (least > excess_at(tail, count) * (count == 1 ? least_gap : least_shared_gap) &&
            least > reach(tail, count) && have_one_cause(inquiry, evidence, tail, count))
            break;
    }
    return count;
}

/* The ranks that are beyond the reach of all in the baselines, however many they are. */
static size_t above_baselines(const inquiry_t *inquiry, const tail_t *tail, uint64_t key,
                              edge_score_t score)
{
    double bar = 0;
    size_t count = 0;
    for (size_t i = 0; i < inquiry->baseline_count; i++) {
        const edge_standings_t *edge =
            model_standings_of(&inquiry->baselines[i].sample->standings, key);
        if (edge == NULL)
            continue;
        tail_t known = tail_of(inquiry, &edge->boards[score], edge->takers);
        double excess = fmax(reach(&known, 0), least_shared_gap * excess_at(&known, 0));
        bar = fmax(bar, fmax(known.mean, tail->mean) + excess);
    }
    while (bar > 0 && score_at(tail, count) > bar)
        count++;
    return count;
}

static void consider(outliers_t *best, tail_t tail, size_t count, uint32_t rank)
{
    for (size_t place = 0; place < count && count > best->count; place++)
        if (tail.board->entries[place].rank == rank)
            *best = (outliers_t){tail, count, place};
}

static bool can_show(edge_score_t score, const evidence_t *evidence)
{
    bool asleep =
        evidence->cause == CAUSE_BLOCKED || 2 * evidence->slept > evidence_excess(evidence);
    if (score == SCORE_SLEEP || evidence->cause == CAUSE_BLOCKED)
        return score == SCORE_SLEEP && asleep;
    if (score == SCORE_TOTAL || evidence->extent == EXTENT_THROUGHOUT)
        return score == SCORE_TOTAL && evidence->visits > 1;
    return score != SCORE_FIRST || evidence->visit == 1;
}

/* The most that the evidence's rank is one of, on any board that can show such a thing. */
static outliers_t find_outliers(const inquiry_t *inquiry, const evidence_t *evidence)
{
    const standings_t *standings = &inquiry->run.sample->standings;
    uint32_t rank = evidence->track->subject->rank;
    outliers_t best = {0};
    if (evidence->cause == CAUSE_THREAD || evidence->cause == CAUSE_CROWDED) {
        rank_score_t score = evidence->cause == CAUSE_THREAD ? SCORE_THREADS : SCORE_LOST;
        tail_t tail = tail_of(inquiry, &standings->boards[score], standings->ranks);
        consider(&best, tail, above_gap(inquiry, evidence, &tail), rank);
        return best;
    }
    const edge_standings_t *edge = model_standings_of(standings, evidence->series->key);
    for (edge_score_t score = 0; edge != NULL && score < EDGE_SCORES; score++) {
        if (!can_show(score, evidence))
            continue;
        tail_t tail = tail_of(inquiry, &edge->boards[score], edge->takers);
        consider(&best, tail, above_gap(inquiry, evidence, &tail), rank);
        consider(&best, tail, above_baselines(inquiry, &tail, edge->key, score), rank);
    }
    return best;
}

/* Rare hiccups leave too short a tail to fit, and the longest grows with the logarithm of the
 * ranks. */
static bool may_be_a_hiccup(const inquiry_t *inquiry, const evidence_t *evidence)
{
    double ranks = fmax((double)inquiry->run.sample->standings.ranks, SMALL_JOB);
    return evidence->visits == 1 && evidence->extent != EXTENT_OPEN &&
           evidence->cause != CAUSE_DETOUR &&
           evidence_excess(evidence) < inquiry->floor * log(ranks) / log(SMALL_JOB);
}

/* Ranks that were drawn by lot, and are compared with themselves, are like those of a small job. */
bool model_is_outlier(const inquiry_t *inquiry, const evidence_t *evidence)
{
    const standings_t *standings = &inquiry->run.sample->standings;
    bool of_edge = evidence->cause != CAUSE_THREAD && evidence->cause != CAUSE_CROWDED;
    return !model_is_sampled(&inquiry->run) ||
           (of_edge && model_takers(standings, evidence->series->key) <= FEW_TAKERS) ||
           (evidence->by_baseline && model_is_drawn(standings, evidence->track->subject->rank)) ||
           (!(of_edge && may_be_a_hiccup(inquiry, evidence)) &&
            find_outliers(inquiry, evidence).count > 0);
}

bool model_add_fellows(const inquiry_t *inquiry, const evidence_t *evidence, ranks_t *ranks)
{
    if (!model_is_sampled(&inquiry->run) || evidence->extent == EXTENT_OPEN ||
        evidence->cause == CAUSE_DETOUR)
        return false;
    outliers_t found = find_outliers(inquiry, evidence);
    bool alike = true;
    for (size_t i = 0; i < found.count; i++) {
        double ratio = excess_at(&found.tail, i) / excess_at(&found.tail, found.place);
        uint32_t rank = found.tail.board->entries[i].rank;
        alike = ratio < comparable && ratio > 1 / comparable;
        if (alike && model_cohort_rank(&inquiry->run, rank) == NULL)
            ranks_add(ranks, rank);
    }
    return alike && (found.count == 0 || found.count == BOARD_SIZE);
}
