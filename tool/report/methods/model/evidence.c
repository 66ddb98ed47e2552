/* Gathers the figures of a piece of evidence. */
#include "tool/report/methods/model/inquiry.h"

#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>

/* By how much one rank, and several, must exceed the next. */
static const double clear_alone = 3, clear_together = 8;

evidence_t model_evidence_of(const series_t *series)
{
    return (evidence_t){
        .track = series->track, .series = series, .from = series->from, .to = series->to};
}

void model_evidence_add_phase(evidence_t *evidence, uint64_t phase)
{
    if (phase < RANK_UNKNOWN)
        ranks_add(&evidence->phases, (uint32_t)phase);
}

void model_evidence_add(evidence_t *evidence, const cell_t *cell, gauge_t gauge, double expected)
{
    const timing_t *timing = gauge == GAUGE_BLOCKED ? &cell->call : &cell->gap;
    const window_t *window = series_window(evidence->series, cell);
    double rest = (timing->sum - timing->most) / fmax(timing->count - 1, 1);
    bool alone = gauge == GAUGE_PEAK || timing->count == 1 ||
                 (timing->most - rest) * 2 > model_value(cell, gauge) - expected;
    if (evidence->visits == 0) {
        evidence->window = cell->window;
        evidence->began = timing->began;
        evidence->phase = timing->phase;
        evidence->visit = timing->visit;
    }
    model_evidence_add_phase(evidence, timing->phase);
    evidence->ended = alone ? timing->began + timing->most + cell->peak_lost : window->ended;
    evidence->expected += expected;
    evidence->visits += cell_visits(cell, gauge);
    if (gauge == GAUGE_BLOCKED) {
        evidence->observed += cell->blocked;
        evidence->slept += cell->blocked;
        return;
    }
    bool peak = gauge == GAUGE_PEAK;
    evidence->observed += peak ? timing->most + cell->peak_lost : timing->sum + cell->lost;
    evidence->slept += peak ? cell->peak_slept : cell->slept;
    evidence->lost += peak ? cell->peak_lost : cell->lost;
}

/* Figures for a few long visits are truer than those for all of their cells, unless they leave out
 * much. */
static bool outweighs(const evidence_t *one, const evidence_t *other)
{
    double ours = one->observed - one->lost, theirs = other->observed - other->lost;
    ours = fmin(evidence_excess(one), ours);
    theirs = fmin(evidence_excess(other), theirs);
    if (one->extent != other->extent)
        return one->extent == EXTENT_THROUGHOUT ? one->strength > other->strength
                                                : one->strength >= other->strength;
    return one->visits < other->visits ? 1.5 * ours > theirs : ours > 1.5 * theirs;
}

static bool is_about_own_time(const evidence_t *evidence)
{
    return evidence->cause <= CAUSE_FILES && evidence->extent != EXTENT_OPEN;
}

void model_evidence_file(inquiry_t *inquiry, evidence_t evidence, double usually_slept)
{
    double slept = evidence.slept - usually_slept;
    if (evidence.cause == CAUSE_COMPUTED &&
        2 * slept > fmin(evidence_excess(&evidence), evidence.observed - evidence.lost))
        evidence.cause = CAUSE_SLEPT;
    /* The tests of one edge follow each other. */
    for (size_t i = inquiry->evidence_count; i-- > 0 && is_about_own_time(&evidence);) {
        evidence_t *other = &inquiry->evidence[i];
        if (other->series == NULL || other->series->key != evidence.series->key)
            break;
        if (other->series != evidence.series || !is_about_own_time(other))
            continue;
        double strength = fmax(other->strength, evidence.strength);
        bool better = outweighs(&evidence, other);
        ranks_free(better ? &other->phases : &evidence.phases);
        *other = better ? evidence : *other;
        other->strength = strength;
        return;
    }
    HEAP_PUSH(inquiry->evidence, inquiry->evidence_count) = evidence;
}

size_t model_standing_out(const double *strengths, size_t count, size_t most, double *least,
                          double *noise)
{
    double *sorted = heap_copy(strengths, count * sizeof(double));
    size_t found = 0;
    model_quantile(sorted, count, 0);
    for (size_t k = 1; k <= most && k <= count && found == 0; k++) {
        *least = sorted[count - k];
        *noise = k < count ? sorted[count - k - 1] : 0;
        if (*least > *noise * (k == 1 ? clear_alone : clear_together))
            found = k;
    }
    free(sorted);
    return found;
}
