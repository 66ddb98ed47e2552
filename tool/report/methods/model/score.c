/* Scores a rank in one pass over its section, of which decode.c reads the rest. */
#include "tool/report/methods/model/specimen.h"

#include "tool/report/base/heap.h"
#include "tool/report/methods/model/skim.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    PEAKS = 3,
};

/* The sums of one edge. */
typedef struct tally {
    bool taken;
    bool voids[2];     /* by whether they are exceptions */
    double count, sum; /* without the first visit */
    double first, sleep;
    double pace;
    double peaks[PEAKS]; /* of its cells, descending */
} tally_t;

typedef struct scorer {
    cursor_t body;
    const specimen_t *specimen;
    tally_t *tallies; /* by the link's twin */
    uint64_t latest;  /* the last moment at which a thread that lives entered or left a call */
    scores_t *scores;
} scorer_t;

/* What is needed of a timing. */
typedef struct visits {
    uint64_t count, sum, most;
    uint64_t visit;
} visits_t;

static inline void skip_buckets(cursor_t *body)
{
    uint64_t first = skim_number(body), count = skim_number(body);
    if (first > MODEL_BUCKETS || count > MODEL_BUCKETS - first)
        *body = (cursor_t){.at = body->at, .failed = true};
    else
        skim_over(body, count);
}

static inline visits_t read_visits(cursor_t *body)
{
    visits_t visits = {.count = skim_number(body)};
    if (visits.count == 0)
        return visits;
    visits.most = visits.sum = skim_number(body);
    skim_over(body, 2);
    visits.visit = skim_number(body);
    if (visits.count > 1) {
        skim_over(body, 1);
        visits.most = skim_number(body);
        visits.most = MIN(visits.most, visits.sum);
        skim_over(body, 1);
        skip_buckets(body);
    }
    return visits;
}

static inline void skip_visits(cursor_t *body)
{
    uint64_t count = skim_number(body);
    if (count > 1) {
        skim_over(body, 7);
        skip_buckets(body);
    } else if (count == 1) {
        skim_over(body, 4);
    }
}

static inline void add_visits(tally_t *tally, visits_t visits)
{
    double count = (double)visits.count, sum = (double)visits.sum, peak = (double)visits.most;
    if (visits.visit == 1) {
        tally->first += peak;
        count--;
        sum -= peak;
        peak = count > 0 ? sum / count : 0;
    }
    if (count > 0 && (tally->count == 0 || sum < tally->pace * count))
        tally->pace = sum / count;
    tally->count += count;
    tally->sum += sum;
    for (size_t i = 0; i < PEAKS; i++) {
        double lower = MIN(peak, tally->peaks[i]);
        tally->peaks[i] = MAX(peak, tally->peaks[i]);
        peak = lower;
    }
}

static uint64_t microseconds(double ns)
{
    const double longest = 0x1p50; /* 13 days, so that a sum over all ranks fits */
    return (uint64_t)(MIN(MAX(ns, 0), longest) / 1000);
}

static void raise_to(uint64_t *score, double ns)
{
    *score = MAX(*score, microseconds(ns));
}

static bool polls(const chart_t *chart, const link_t *link)
{
    return chart->nodes[link->from].polls && chart->nodes[link->to].polls;
}

static void read_cells(scorer_t *scorer, uint64_t windows)
{
    const chart_t *chart = scorer->specimen->chart;
    cursor_t body = scorer->body;
    double all_lost = 0;
    for (uint64_t number; (number = skim_number(&body)) != 0;) {
        uint64_t window = skim_number(&body), slept = skim_number(&body), lost = skim_number(&body);
        skim_over(&body, 3);
        uint64_t blocked = skim_number(&body);
        visits_t visits = read_visits(&body);
        skip_visits(&body);
        if (number > chart->link_count || window >= windows || visits.count == 0)
            continue;
        const link_t *link = &chart->links[number - 1];
        tally_t *tally = &scorer->tallies[link->twin];
        tally->taken = link->from != 0;
        tally->sleep += (double)slept + (double)blocked;
        all_lost += lost == 0 || polls(chart, link) ? 0 : (double)lost;
        add_visits(tally, visits);
    }
    scorer->body = body;
    raise_to(&scorer->scores->of[SCORE_LOST], all_lost);
}

static void read_voids(scorer_t *scorer)
{
    cursor_t *body = &scorer->body;
    const chart_t *chart = scorer->specimen->chart;
    for (uint64_t left = skim_number(body) / 2; left > 0 && !body->failed; left--) {
        uint64_t number = skim_number(body), voids = skim_number(body), visits = skim_number(body);
        skim_over(body, 2);
        if (number - 1 < chart->link_count)
            scorer->tallies[chart->links[number - 1].twin]
                .voids[model_voids_are_exceptions(voids, visits)] = true;
    }
}

static void read_position(scorer_t *scorer)
{
    cursor_t *body = &scorer->body;
    const chart_t *chart = scorer->specimen->chart;
    uint64_t state = skim_number(body), inside = skim_number(body);
    uint64_t now = skim_number(body), since = skim_number(body), moved = skim_number(body);
    skim_over(body, 4);
    if (state == 0 || state >= chart->node_count || since < scorer->latest ||
        scorer->specimen->finalized)
        return;
    scorer->latest = since;
    uint64_t *of = scorer->scores->of, still = microseconds((double)now - (double)since);
    of[SCORE_STUCK] = inside ? 0 : still;
    of[SCORE_WAITED] = chart->nodes[state].polls ? microseconds((double)now - (double)moved)
                       : inside                  ? still
                                                 : 0;
}

static void read_track(scorer_t *scorer)
{
    cursor_t *body = &scorer->body;
    read_position(scorer);
    uint64_t windows = skim_number(body);
    body->failed |= windows == 0 || windows > MODEL_MOST_WINDOWS;
    double others = 0;
    for (uint64_t i = 0; i < windows && !body->failed; i++) {
        skim_over(body, 5);
        others += (double)skim_number(body);
        skim_over(body, 2);
    }
    raise_to(&scorer->scores->of[SCORE_THREADS], others);
    read_cells(scorer, windows);
    read_voids(scorer);
}

/* How often a thread polls, and so its time between polls, is a measure of waiting. */
static void score_edge(scorer_t *scorer, const link_t *link, const tally_t *tally)
{
    const chart_t *chart = scorer->specimen->chart;
    scores_t *scores = scorer->scores;
    edge_scores_t *edge = &scores->edges[scores->edge_count++];
    *edge = (edge_scores_t){.key = link->key};
    edge->of[SCORE_PEAK] =
        microseconds(tally->peaks[0] - MAX(tally->peaks[PEAKS - 1], tally->pace));
    edge->of[SCORE_FIRST] = microseconds(tally->first);
    if (polls(chart, link))
        return;
    edge->of[SCORE_SURPLUS] = microseconds(tally->sum - tally->pace * tally->count);
    edge->of[SCORE_TOTAL] = microseconds(tally->sum);
    edge->of[SCORE_SLEEP] = microseconds(tally->sleep);
    scores->own += microseconds(tally->sum + tally->first);
    if (!chart->nodes[link->from].polls && !chart->nodes[link->to].polls)
        scores->role += link->key;
}

static void score_voids(scores_t *scores, const node_t *node, const tally_t *tally)
{
    for (size_t exceptional = 0; exceptional < 2; exceptional++) {
        if (!tally->voids[exceptional])
            continue;
        uint64_t key = model_void_key(node, exceptional);
        scores->edges[scores->edge_count++] = (edge_scores_t){.key = key};
        scores->role += key;
    }
}

bool model_score(const specimen_t *specimen, scores_t *scores)
{
    const chart_t *chart = specimen->chart;
    scorer_t scorer = {{.at = specimen->bytes, .left = specimen->size},
                       specimen,
                       heap_zeroed(chart->link_count * sizeof(tally_t)),
                       0,
                       scores};
    *scores = (scores_t){.of[SCORE_LOT] = model_lot(specimen->rank)};
    skim_over(&scorer.body, 5);
    for (size_t tracks = 1; scorer.body.left > 0 && !scorer.body.failed; tracks++) {
        read_track(&scorer);
        scorer.body.failed |= tracks > MODEL_MOST_TRACKS;
        scores->has_threads = true;
    }
    if (!scorer.body.failed) {
        scores->edges = heap_resize(NULL, 3 * chart->link_count * sizeof(edge_scores_t));
        for (size_t i = 0; i < chart->link_count; i++) {
            if (scorer.tallies[i].taken)
                score_edge(&scorer, &chart->links[i], &scorer.tallies[i]);
            score_voids(scores, &chart->nodes[chart->links[i].to], &scorer.tallies[i]);
        }
    }
    free(scorer.tallies);
    return !scorer.body.failed;
}
