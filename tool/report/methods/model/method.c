/* The method `model`: its options, and the order of its steps. */
#include "tool/report/methods/model/model.h"

#include "config/value.h"
#include "tool/report/base/heap.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of the run's time. In a long run, a brief delay is not worth a finding. */
static const double least_share = 0.002;

/* The weight of time in calls, when phases are compared. */
static const double waiting_weight = 0.1;

/* As the module's option of this type is parsed. */
static bool parse(strata_option_type_t type, const char *text, uint64_t *value)
{
    static config_arena_t arena;
    config_error_t error;
    if (setjmp(arena.exhausted) != 0)
        heap_exhausted();
    bool parsed = config_value_parse(
        &arena, "model", &(strata_option_t){.name = "", .type = type},
        &(config_argument_t){.key = "", .value = text, .origin = {"--set", 0}, .written = text},
        value, &error);
    config_arena_clear(&arena);
    return parsed;
}

static bool is_count(const char *text)
{
    return parse(STRATA_OPT_COUNT, text, &(uint64_t){0});
}

static bool is_duration(const char *text)
{
    return parse(STRATA_OPT_DURATION, text, &(uint64_t){0});
}

static bool is_form(const char *text)
{
    return strcmp(text, "gaussian") == 0 || strcmp(text, "histogram") == 0;
}

static const method_setting_t settings[] = {
    {"model.times", "gaussian or histogram", is_form},
    {"model.clusters", "a whole number, or 0 to learn a threshold", is_count},
    {"model.least", "a duration such as 250ms", is_duration},
    {0},
};

static model_options_t options_of(const study_t *study, model_options_t recorded)
{
    const char *text = study_setting(study, "model.times");
    uint64_t least = 0;
    if (text != NULL)
        recorded.histograms = strcmp(text, "histogram") == 0;
    if ((text = study_setting(study, "model.clusters")) != NULL)
        parse(STRATA_OPT_COUNT, text, &recorded.clusters);
    if ((text = study_setting(study, "model.least")) != NULL &&
        parse(STRATA_OPT_DURATION, text, &least))
        recorded.least = (double)least;
    return recorded;
}

static void add_process(void *state, const process_t *process, summary_t *summary,
                        const study_t *study)
{
    model_sample_add(&((model_state_t *)state)->sample, process, &summary->gaps, study->pool);
}

static void merge(void *into, const void *from)
{
    model_sample_merge(&((model_state_t *)into)->sample, &((const model_state_t *)from)->sample);
}

static void archive_state(archive_t *archive, void *state)
{
    model_sample_archive(archive, &((model_state_t *)state)->sample);
}

static const sample_t *sample_of(const summary_t *summary)
{
    return &((const model_state_t *)summary_peek(summary, &method_model))->sample;
}

static bool has_time(const group_t *group, double least)
{
    for (size_t i = 0; i < group->count; i++)
        if (group->members[i]->all.gap.sum + group->members[i]->all.blocked > least)
            return true;
    return false;
}

static void gather_evidence(inquiry_t *inquiry)
{
    const cohort_t *run = &inquiry->run;
    inquiry->floor = fmax(inquiry->options.least, least_share * (run->ended - run->began));
    for (size_t i = 0; i < run->groups.count; i++) {
        const group_t *group = map_at(&run->groups, i);
        if (!has_time(group, EVIDENCE_SHARE * inquiry->floor))
            continue;
        group_t wide = model_cohort_widen(run, group);
        model_find_episodes(inquiry, &wide);
        if (!series_polls(group->members[0])) {
            model_find_steady(inquiry, &wide);
            model_find_common(inquiry, group);
        }
        free(wide.members);
    }
    model_find_threads(inquiry);
    model_find_crowding(inquiry);
    model_find_stuck(inquiry);
    model_find_detours(inquiry);
}

/* The ranks and transitions are those of the first anomaly's phase, if there is one. */
static void rank_all(model_state_t *state, const inquiry_t *inquiry, const anomalies_t *anomalies)
{
    ranking_t *ranking = &state->ranking;
    ranking->metric = (metric_t){inquiry->options.histograms, waiting_weight, inquiry->floor};
    model_rank_phases(ranking, inquiry);
    ranking->shown = ranking->phase_count > 0 ? ranking->phases[0].part : 0;
    ranking->suspect = RANK_UNKNOWN;
    if (anomalies->count > 0) {
        const evidence_t *lead = anomalies->items[0].lead;
        size_t *parts = model_parts(&ranking->division, &inquiry->run, lead->track);
        ranking->shown = parts[lead->window];
        ranking->suspect = lead->track->subject->rank;
        state->faulty_edge = lead->series != NULL ? lead->series->key : 0;
        free(parts);
    }
    ranking->shown_name =
        model_part_name(&ranking->division, ranking->shown, inquiry->conclusion->study->pool);
    model_rank_ranks(ranking, inquiry);
}

static void add_notes(model_state_t *state, const inquiry_t *inquiry)
{
    const division_t *division = &state->ranking.division;
    pool_t *pool = inquiry->conclusion->study->pool;
    outcome_t outcome = inquiry->conclusion->outcome;
    const char *notes[] = {
        inquiry->run.count == 1 ? "There is one rank, so it has no peers to be compared with."
                                : NULL,
        division->most_phases == 0
            ? "The program does not call MPI_Pcontrol, so all of it is phase 0."
            : NULL,
        state->ranking.phase_count < 2 && state->baselines == 0
            ? "The run is one phase, so without a baseline no phase can be abnormal."
            : NULL,
        division->fewest_phases != division->most_phases
            ? pool_format(pool,
                          "The ranks have unequal numbers of phases, from %ju to %ju. A finding "
                          "has the phase of its own rank.",
                          (uintmax_t)division->fewest_phases + 1,
                          (uintmax_t)division->most_phases + 1)
            : NULL,
        outcome != OUTCOME_FINISHED
            ? pool_format(
                  pool,
                  "The run did not finish (%s), so its models end at each rank's last record.",
                  outcome_name(outcome))
            : NULL,
        state->baselines == 0
            ? "Without --baseline, what all ranks do alike counts as normal, and so "
              "do warm-up and the periodic or moderate extra work of rank 0."
            : NULL,
        model_is_sampled(&inquiry->run)
            ? pool_format(pool,
                          "Of %ju ranks, a sample and those that stand out were compared: %zu.",
                          (uintmax_t)state->sample.standings.ranks, inquiry->run.count)
            : NULL,
        state->sample.clocks_apart > 0
            ? pool_format(pool, "The nodes' clocks differ by up to %s, which is allowed for.",
                          page_time(&(page_t){.pool = pool}, state->sample.clocks_apart))
            : NULL,
    };
    for (size_t i = 0; i < sizeof(notes) / sizeof(*notes); i++)
        if (notes[i] != NULL)
            HEAP_PUSH(state->notes, state->note_count) = notes[i];
}

static void analyse(model_state_t *state, inquiry_t *inquiry)
{
    inquiry->options = options_of(inquiry->conclusion->study, inquiry->run.subjects[0]->options);
    state->ranking.division = model_divide(&inquiry->run);
    gather_evidence(inquiry);
    anomalies_t anomalies = model_anomalies(inquiry);
    model_add_findings(inquiry, &anomalies, &state->ranking.division);
    state->anomalies = anomalies.count;
    state->baselines = inquiry->baseline_count;
    rank_all(state, inquiry, &anomalies);
    add_notes(state, inquiry);
    model_anomalies_free(&anomalies);
}

static void conclude(void *argument, conclusion_t *conclusion)
{
    model_state_t *state = argument;
    model_sample_open(&state->sample);
    if (conclusion->study->of_baseline)
        return;
    inquiry_t inquiry = {.conclusion = conclusion, .run = model_cohort_make(&state->sample)};
    model_choose_baselines(&inquiry, sample_of);
    if (inquiry.run.count > 0)
        analyse(state, &inquiry);
    for (size_t i = 0; i < inquiry.evidence_count; i++)
        ranks_free(&inquiry.evidence[i].phases);
    free(inquiry.evidence);
    for (size_t i = 0; i < inquiry.baseline_count; i++)
        model_cohort_free(&inquiry.baselines[i]);
    free(inquiry.baselines);
    model_cohort_free(&inquiry.run);
}

static void free_state(void *argument)
{
    model_state_t *state = argument;
    model_ranking_free(&state->ranking);
    model_sample_free(&state->sample);
    free(state->notes);
}

const method_t method_model = {
    .name = "model",
    .order = 40,
    .size = sizeof(model_state_t),
    .settings = settings,
    .add_process = add_process,
    .merge = merge,
    .archive = archive_state,
    .conclude = conclude,
    .free = free_state,
    .text = model_write_text,
    .json = model_write_json,
    .dot = model_write_dot,
};
