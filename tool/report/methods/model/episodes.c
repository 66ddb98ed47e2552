/* Finds visits in which a rank took longer than it usually does, and its peers did not. */
#include "tool/report/methods/model/excuses.h"
#include "tool/report/methods/model/inquiry.h"

#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>

/* How the cells that took too long make up one strength. */
typedef enum gathering {
    GATHER_GREATEST,
    GATHER_ALL,
    GATHER_STRETCH, /* the run of cells with the greatest sum */
} gathering_t;

typedef struct test {
    gauge_t gauge;
    gathering_t gathering;
    double ratio;    /* to the forecast, that is tolerated */
    double scatters; /* and how much scatter on top of it, in each cell */
    double margin;   /* and once more in all of them together */
} test_t;

static const test_t tests[] = {
    {GAUGE_PEAK, GATHER_GREATEST, 2, 4, 4}, {GAUGE_OWN, GATHER_ALL, 2, 3, 5},
    {GAUGE_OWN, GATHER_STRETCH, 1.4, 1, 7}, {GAUGE_SLEPT, GATHER_ALL, 1.4, 3, 5},
    {GAUGE_BLOCKED, GATHER_ALL, 3, 4, 4},
};

enum {
    LONELY_FACTOR = 3, /* on the ratio, where there is nothing to compare with */
    ROUTINE_NODES = 3, /* that must share a rhythm, for it to be no fault of one node */
    WORKERS_SHARE = 8, /* threads that work get at least this part of a core on a crowded machine */
};

typedef struct trial {
    inquiry_t *inquiry;
    const test_t *test;
    const group_t *group;
    expectation_t expectation;
    rhythm_t routine; /* of the periodic work that the program does here, if any */
} trial_t;

static double gather(double *beyond, size_t count, gathering_t gathering)
{
    double best = 0, sum = 0;
    size_t first = 0, best_first = 0, best_end = 0;
    for (size_t i = 0; i < count; i++) {
        first = sum > 0 ? first : i;
        sum = gathering == GATHER_GREATEST ? beyond[i]
              : gathering == GATHER_ALL    ? sum + fmax(beyond[i], 0)
                                           : fmax(sum, 0) + beyond[i];
        if (sum > best) {
            best = sum;
            best_first = first;
            best_end = i + 1;
        }
    }
    for (size_t i = 0; i < count && gathering == GATHER_STRETCH; i++)
        beyond[i] = i >= best_first && i < best_end ? beyond[i] : 0;
    return best;
}

static bool is_lonely(const forecast_t *forecast)
{
    return forecast->peers == 0 && !forecast->guided;
}

/* For each cell, by how much it passed what is tolerated. The caller frees the array. */
static double *measure_beyond(const trial_t *trial, const forecast_t *forecast)
{
    const series_t *series = forecast->series;
    const test_t *test = trial->test;
    bool lonely = is_lonely(forecast) || series_polls(series);
    double *beyond = heap_zeroed(series->cell_count * sizeof(double));
    for (size_t i = 0; i < series->cell_count; i++) {
        const cell_t *cell = &series->cells[i];
        double visits = cell_visits(cell, test->gauge);
        beyond[i] = model_value(cell, test->gauge) -
                    forecast->cells[i] * test->ratio * (lonely ? LONELY_FACTOR : 1) -
                    trial->expectation.scatter * test->scatters * sqrt(visits);
    }
    return beyond;
}

static double *judge(const trial_t *trial, const forecast_t *forecast, double *strength)
{
    double *beyond = measure_beyond(trial, forecast);
    model_excuse(forecast, trial->test->gauge, beyond, &trial->routine, trial->inquiry->floor);
    const series_t *series = forecast->series;
    double visits =
        trial->test->gauge == GAUGE_PEAK ? 1 : series->all.gap.count / (double)series->cell_count;
    *strength = gather(beyond, series->cell_count, trial->test->gathering) -
                trial->test->margin * trial->expectation.scatter * sqrt(visits);
    *strength = fmax(*strength, 0);
    return beyond;
}

/* The strength that the rank would have in a baseline, with this run as its baseline. Work that
 * comes by the clock or by chance falls on other visits in each run. */
static double strength_in_baselines(const trial_t *trial, const series_t *series)
{
    const inquiry_t *inquiry = trial->inquiry;
    double most = 0;
    for (size_t i = 0; i < inquiry->baseline_count; i++) {
        const group_t *group = model_cohort_group(&inquiry->baselines[i], series->key);
        if (group == NULL)
            continue;
        trial_t reverse = {trial->inquiry,
                           trial->test,
                           group,
                           model_expect(group, trial->test->gauge, &inquiry->run, 1),
                           {0}};
        for (size_t k = 0; k < group->count; k++) {
            double strength = 0;
            free(judge(&reverse, &reverse.expectation.forecasts[k], &strength));
            most = fmax(most, strength);
        }
        model_expectation_free(&reverse.expectation);
    }
    return most;
}

/* What the thread took beyond its usual times, on any edge, in the windows of this span. */
static double surplus_between(const track_t *track, double began, double ended)
{
    double surplus = 0;
    for (const series_t *at = track->series; at < track->series + track->series_count; at++) {
        double sum = 0, visits = 0;
        for (const cell_t *cell = at->cells; cell < at->cells + at->cell_count; cell++) {
            const window_t *window = series_window(at, cell);
            bool within = window->began < ended && window->ended > began && !series_polls(at);
            sum += within ? cell->gap.sum : 0;
            visits += within ? cell->gap.count : 0;
        }
        surplus += sum > 0 ? fmax(sum - visits * model_usual(at, GAUGE_OWN), 0) : 0;
    }
    return surplus;
}

/* Ranks that reach the same work by other calls, as at a boundary, are no peers on this edge. */
static bool others_were_as_busy(const cohort_t *run, const evidence_t *evidence)
{
    size_t asked = 0, busy = 0, step = run->count / 16 + 1;
    double excess = fmin(evidence_excess(evidence), evidence->observed - evidence->lost);
    for (size_t i = 0; i < run->count; i += step) {
        if (run->subjects[i] == evidence->track->subject)
            continue;
        asked++;
        busy +=
            surplus_between(run->subjects[i]->main, evidence->began, evidence->ended) > excess / 2;
    }
    return busy > 0 && 2 * busy >= asked;
}

/* Whether the thread slept while others of its process worked, as it does to join them. */
static bool waited_for_threads(const evidence_t *evidence)
{
    const track_t *track = evidence->track;
    double others = 0;
    for (const window_t *at = track->windows; at < track->windows + track->window_count; at++)
        others += at->began <= evidence->ended && at->ended >= evidence->began ? at->others : 0;
    return 2 * evidence->slept > evidence->observed - evidence->lost &&
           WORKERS_SHARE * others > evidence->slept;
}

static evidence_t describe(const trial_t *trial, const forecast_t *forecast, const double *beyond,
                           double *usually_slept)
{
    const series_t *series = forecast->series;
    gauge_t gauge = trial->test->gauge;
    evidence_t evidence = model_evidence_of(series);
    double wall = gauge == GAUGE_BLOCKED ? 0 : model_usual(series, GAUGE_WALL);
    double greatest = 0, in_files = 0;
    for (size_t i = 0; i < series->cell_count; i++)
        greatest = fmax(greatest, beyond[i] / cell_visits(&series->cells[i], gauge));
    for (size_t i = 0, latest = 0; i < series->cell_count; i++) {
        const cell_t *cell = &series->cells[i];
        double visits = cell_visits(cell, gauge);
        if (beyond[i] <= visits * greatest / 5)
            continue;
        evidence.bursts += evidence.visits == 0 || i > latest + 1;
        latest = i;
        double rise = forecast->cells[i] - visits * forecast->usual;
        model_evidence_add(&evidence, cell, gauge, visits * wall + rise);
        in_files += fmin(cell->in_files, model_value(cell, gauge));
    }
    *usually_slept = evidence.visits * model_usual(series, GAUGE_SLEPT);
    evidence.by_baseline = forecast->guided;
    evidence.cause = gauge == GAUGE_BLOCKED                             ? CAUSE_BLOCKED
                     : 2 * in_files > evidence.observed - evidence.lost ? CAUSE_FILES
                                                                        : CAUSE_COMPUTED;
    return evidence;
}

/* Code that spins until a set time has the more own time, the less it is disturbed. So the clock on
 * the wall must agree. */
static void accuse(const trial_t *trial, const forecast_t *forecast, double noise)
{
    inquiry_t *inquiry = trial->inquiry;
    double strength = 0, usually_slept = 0, *beyond = judge(trial, forecast, &strength);
    evidence_t evidence = describe(trial, forecast, beyond, &usually_slept);
    free(beyond);
    evidence.strength = strength;
    evidence.noise = fmax(noise, strength_in_baselines(trial, forecast->series));
    bool few_peers =
        2 * model_cohort_group(&inquiry->run, trial->group->key)->count <= inquiry->run.count;
    if (strength > 3 * evidence.noise && evidence_excess(&evidence) >= 0.8 * strength &&
        model_is_outlier(inquiry, &evidence) &&
        !(is_lonely(forecast) && waited_for_threads(&evidence)) &&
        !(few_peers && !forecast->guided && others_were_as_busy(&inquiry->run, &evidence)))
        model_evidence_file(inquiry, evidence, usually_slept);
    else
        ranks_free(&evidence.phases);
}

/* Whether threads of other nodes have the bursts of this one. */
static bool is_shared_by_nodes(const trial_t *trial, const series_t *series, const rhythm_t *rhythm)
{
    uint64_t hosts[ROUTINE_NODES] = {series->track->subject->host};
    size_t found = 1;
    for (size_t i = 0; i < trial->expectation.count && found < ROUTINE_NODES; i++) {
        const forecast_t *other = &trial->expectation.forecasts[i];
        size_t at = 0;
        hosts[found] = other->series->track->subject->host;
        while (hosts[at] != hosts[found])
            at++;
        if (at < found)
            continue;
        double *beyond = measure_beyond(trial, other);
        found += model_keeps_step(rhythm, other->series, beyond);
        free(beyond);
    }
    return found == ROUTINE_NODES;
}

/* Periodic work is the program's own if rank 0 does it, or ranks of several nodes do it in step. */
static rhythm_t find_routine(const trial_t *trial)
{
    for (size_t i = 0; i < trial->expectation.count; i++) {
        const forecast_t *forecast = &trial->expectation.forecasts[i];
        const series_t *series = forecast->series;
        double *beyond = measure_beyond(trial, forecast);
        bool periodic = model_is_periodic(series, beyond);
        rhythm_t rhythm = model_rhythm_of(series, beyond);
        bool large = model_common_beyond(series, beyond) * (double)rhythm.count >
                     EVIDENCE_SHARE * trial->inquiry->floor;
        free(beyond);
        if (periodic &&
            (series_rank(series) == 0 || (large && is_shared_by_nodes(trial, series, &rhythm))))
            return rhythm;
        free(rhythm.visits);
    }
    return (rhythm_t){0};
}

static void run_test(trial_t *trial)
{
    const forecast_t *forecasts = trial->expectation.forecasts;
    size_t count = trial->expectation.count;
    trial->routine = find_routine(trial);
    double *strengths = heap_zeroed(count * sizeof(double)), least = 0, noise = 0;
    for (size_t i = 0; i < count; i++)
        free(judge(trial, &forecasts[i], &strengths[i]));
    size_t most = count < 4 ? 1 : count < 8 ? 2 : count / 4;
    if (model_standing_out(strengths, count, most, &least, &noise) > 0)
        for (size_t i = 0; i < count; i++)
            if (forecasts[i].series->key == trial->group->key && strengths[i] >= least &&
                strengths[i] > EVIDENCE_SHARE * trial->inquiry->floor)
                accuse(trial, &forecasts[i], noise);
    free(strengths);
    free(trial->routine.visits);
}

static bool is_worth_a_test(const group_t *group, const test_t *test, double floor)
{
    if (series_polls(group->members[0]) && test->gauge != GAUGE_PEAK)
        return false;
    for (size_t i = 0; i < group->count; i++)
        if (model_value(&group->members[i]->all, test->gauge) > EVIDENCE_SHARE * floor)
            return true;
    return false;
}

void model_find_episodes(inquiry_t *inquiry, const group_t *group)
{
    for (const test_t *test = tests; test < tests + sizeof(tests) / sizeof(*tests); test++) {
        if (!is_worth_a_test(group, test, inquiry->floor))
            continue;
        trial_t trial = {
            inquiry,
            test,
            group,
            model_expect(group, test->gauge, inquiry->baselines, inquiry->baseline_count),
            {0}};
        run_test(&trial);
        model_expectation_free(&trial.expectation);
    }
}
