/* Decides whether a job is deadlocked, hung or merely was, and has the story told. */
#include "tool/report/methods/hang/hang.h"

#include "record/format.h"
#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    /* A job that is ended after standing still for this long gets a warning. */
    SUSPICIOUS_MS = 2000,
    SAVING_LAG_MS = 3 * 1000 * RECORD_SAVE_SECONDS,
};

/* A time for which the watchdogs found the job hung. */
typedef struct episode {
    uint64_t number;
    uint64_t ms; /* the least that any rank was idle for, or 0 */
    scene_t scene;
} episode_t;

static episode_t *episode_with(hang_state_t *state, uint64_t number, uint64_t ms)
{
    episode_t *episode = map_get(&state->episodes, &number, sizeof(number), sizeof(*episode), NULL);
    episode->number = number;
    episode->ms = episode->ms == 0 || ms == 0 ? MAX(episode->ms, ms) : MIN(episode->ms, ms);
    return episode;
}

static void add_process(void *own, const process_t *process, summary_t *summary,
                        const study_t *study)
{
    hang_state_t *state = own;
    opening_t opening;
    if (study->of_baseline || !scene_open(&opening, process, &summary->gaps, study->pool))
        return;
    state->episode_count = MAX(state->episode_count, opening.past.count);
    for (size_t i = 0; i < opening.past.kept; i++)
        episode_with(state, opening.past.episodes[i].number, opening.past.episodes[i].ms);
    scene_add(&state->scene, &opening, process, &summary->gaps, study->pool);
}

static void add_event(void *own, const payload_t *event, event_source_t source, summary_t *summary,
                      const study_t *study)
{
    process_t process = {.rank = source.rank, .payload = *event};
    opening_t opening;
    if (!study->of_baseline && scene_open(&opening, &process, &summary->gaps, study->pool))
        scene_add(&episode_with(own, opening.actor.episode, 0)->scene, &opening, &process,
                  &summary->gaps, study->pool);
}

static void merge(void *own, const void *other)
{
    hang_state_t *into = own;
    const hang_state_t *from = other;
    scene_merge(&into->scene, &from->scene);
    into->episode_count = MAX(into->episode_count, from->episode_count);
    for (size_t i = 0; i < from->episodes.count; i++) {
        const episode_t *episode = map_at(&from->episodes, i);
        scene_merge(&episode_with(into, episode->number, episode->ms)->scene, &episode->scene);
    }
}

/* What the ranks say of the job as a whole. */
typedef struct census {
    ranks_t silent;
    uint32_t any_flags;
    bool all_still, all_pictured, all_finished;
    uint64_t least_idle_ms;
    uint64_t episode; /* the latest that a rank is still in, or 0 */
} census_t;

static bool has_foreign_peers(const scene_t *scene)
{
    for (size_t i = 0; i < scene->contexts.count; i++)
        if (((const context_t *)map_at(&scene->contexts, i))->flags & WAITS_CONTEXT_FOREIGN)
            return true;
    return false;
}

/* Elapsed times start together, so they show who stopped saving even if the clocks differ. */
static census_t take_census(const scene_t *scene)
{
    census_t census = {
        .all_still = true, .all_pictured = true, .all_finished = true, .least_idle_ms = UINT64_MAX};
    uint64_t latest_ms = 0;
    for (size_t i = 0; i < scene->actor_count; i++)
        if (scene->actors[i].flags & WAITS_STILL)
            latest_ms = MAX(latest_ms, scene->actors[i].elapsed_ms);
    for (size_t i = 0; i < scene->actor_count; i++) {
        const actor_t *actor = &scene->actors[i];
        census.any_flags |= actor->flags;
        if (actor->flags & WAITS_DECLARED)
            census.episode = MAX(census.episode, actor->episode);
        if ((actor->flags & WAITS_FINISHED) || actor->exited)
            continue;
        census.all_finished = false;
        bool lags = latest_ms > actor->elapsed_ms &&
                    latest_ms - actor->elapsed_ms > MAX(actor->after_ms, SAVING_LAG_MS);
        if (!(actor->flags & WAITS_STILL) && (lags || ranks_contain(&scene->silent, actor->rank))) {
            ranks_add(&census.silent, actor->rank);
            continue;
        }
        census.all_still &= (actor->flags & WAITS_STILL) != 0;
        census.all_pictured &= actor->stand_count > 0;
        census.least_idle_ms = MIN(census.least_idle_ms, actor->idle_ms);
    }
    /* Only the judge has heard whether another world is at work. */
    census.all_still &=
        (census.any_flags & (has_foreign_peers(scene) ? WAITS_DECLARED : WAITS_STILL)) != 0;
    return census;
}

static void label(findings_t *findings, size_t first, const char *kind, strata_severity_t severity,
                  precedence_t precedence)
{
    for (size_t i = first; i < findings->count; i++) {
        finding_t *finding = &findings->items[i];
        finding->kind = kind;
        finding->severity = severity;
        finding->precedence = precedence;
        finding->order = i;
    }
}

typedef struct inquiry {
    conclusion_t *conclusion;
    uint32_t size;
    const scene_t *scene;
    census_t census;
    ledger_t ledger;
    web_t guess;
    teller_t teller;
} inquiry_t;

static void open_inquiry(inquiry_t *inquiry, conclusion_t *conclusion, scene_t *scene, bool latest)
{
    scene_settle(scene);
    *inquiry = (inquiry_t){.conclusion = conclusion,
                           .size = MIN(world_size(&conclusion->summary->world), SCENE_MOST_RANKS),
                           .scene = scene,
                           .census = take_census(scene),
                           .ledger = ledger_balance(scene)};
    if (!latest)
        ranks_merge(&inquiry->census.silent, &scene->silent);
    inquiry->guess =
        web_weave(scene, &inquiry->ledger, inquiry->size, &inquiry->census.silent, RIGOUR_GUESS);
    inquiry->teller = (teller_t){.web = &inquiry->guess,
                                 .summary = latest ? conclusion->summary : NULL,
                                 .page = {.pool = conclusion->study->pool}};
}

static void close_inquiry(inquiry_t *inquiry)
{
    web_free(&inquiry->guess);
    ledger_free(&inquiry->ledger);
    ranks_free(&inquiry->census.silent);
}

static bool is_awaited(const web_t *web)
{
    for (uint32_t rank = 0; rank < web->size; rank++)
        if (web->parts[rank].role >= ROLE_WAITING && web->parts[rank].stand != NULL)
            return true;
    return false;
}

static void seek_proof(hang_state_t *state, inquiry_t *inquiry)
{
    findings_t *findings = inquiry->conclusion->findings;
    web_t web = web_weave(inquiry->scene, &inquiry->ledger, inquiry->size, &inquiry->census.silent,
                          RIGOUR_PROOF);
    teller_t teller = inquiry->teller;
    size_t first = findings->count;
    teller.web = &web;
    if (web_has_knot(&web))
        story_of_knots(&teller, findings);
    label(findings, first, "deadlock", STRATA_ERROR, PRECEDENCE_HANG);
    state->hopeless = state->deadlocked = findings->count > first;
    for (uint32_t rank = 0; rank < web.size; rank++)
        state->hopeless &= !web.gates.items[rank].open;
    web_free(&web);
    if (state->hopeless || inquiry->conclusion->outcome != OUTCOME_RUNNING)
        return;

    web = web_weave(inquiry->scene, &inquiry->ledger, inquiry->size, &inquiry->census.silent,
                    RIGOUR_UNSAMPLED);
    for (uint32_t rank = 0; rank < web.size; rank++)
        state->may_be_deadlocked |= !web.gates.items[rank].open && web.parts[rank].stand != NULL &&
                                    !(web.parts[rank].actor->flags & WAITS_SAMPLED);
    state->may_be_deadlocked &= web_has_knot(&web);
    web_free(&web);
}

static void drop_findings(findings_t *findings, precedence_t precedence)
{
    for (size_t i = findings->count; i-- > 0;)
        if (findings->items[i].precedence == precedence)
            findings_remove(findings, i);
}

static void prefix_messages(findings_t *findings, size_t first, const char *prefix, pool_t *pool)
{
    for (size_t i = first; i < findings->count; i++)
        findings->items[i].message = pool_format(pool, "%s%s", prefix, findings->items[i].message);
}

/* Ranks that leave no record here may be at work, for all that a running job shows. */
static void doubt_unheard(hang_state_t *state, const inquiry_t *inquiry, size_t first)
{
    findings_t *findings = inquiry->conclusion->findings;
    if (findings->count == first || inquiry->conclusion->outcome != OUTCOME_RUNNING ||
        (inquiry->census.any_flags & WAITS_DECLARED) ||
        inquiry->guess.parts[ranks_first(&findings->items[first].ranks)].role != ROLE_MISSING)
        return;
    findings->items[first].severity = STRATA_WARNING;
    state->hung = false;
}

/* A rank that loses patience and fails is not the cause, but one that the job waited for is. */
static void judge_crash(inquiry_t *inquiry)
{
    findings_t *findings = inquiry->conclusion->findings;
    uint32_t failed = inquiry->conclusion->summary->ending.failure.known
                          ? inquiry->conclusion->summary->ending.failure.rank
                          : inquiry->conclusion->summary->ending.bad_exit.rank;
    size_t first = findings->count;
    if (inquiry->census.all_still && is_awaited(&inquiry->guess))
        story_of_standstill(&inquiry->teller, findings);
    label(findings, first, "hang", STRATA_ERROR, PRECEDENCE_HANG);
    bool is_cause = failed < inquiry->size && inquiry->guess.parts[failed].role != ROLE_WAITING;
    for (size_t i = findings->count; i-- > first;)
        if (is_cause && ranks_contain(&findings->items[i].ranks, failed))
            findings_remove(findings, i);
    for (size_t i = 0; i < first && findings->count > first; i++) {
        if (findings->items[i].precedence == PRECEDENCE_CRASH) {
            findings->items[i].precedence = PRECEDENCE_HANG;
            findings->items[i].order = UINT64_MAX;
        }
    }
}

static void judge_latest(hang_state_t *state, inquiry_t *inquiry)
{
    conclusion_t *conclusion = inquiry->conclusion;
    findings_t *findings = conclusion->findings;
    const census_t *census = &inquiry->census;
    if (web_has_knot(&inquiry->guess))
        seek_proof(state, inquiry);
    state->hung = census->all_still || (census->any_flags & WAITS_ENDED);

    size_t first = findings->count;
    if (state->hung && !state->deadlocked) {
        story_of_standstill(&inquiry->teller, findings);
        label(findings, first, "hang", STRATA_ERROR, PRECEDENCE_HANG);
        doubt_unheard(state, inquiry, first);
    } else if (!state->deadlocked && conclusion->outcome == OUTCOME_KILLED &&
               census->all_pictured && census->least_idle_ms >= SUSPICIOUS_MS &&
               is_awaited(&inquiry->guess)) {
        story_of_standstill(&inquiry->teller, findings);
        label(findings, first, "hang", STRATA_WARNING, PRECEDENCE_HANG);
        prefix_messages(findings, first,
                        "the job stood still when it was ended: ", conclusion->study->pool);
    }
    bool over = conclusion->outcome != OUTCOME_RUNNING;
    if (state->hung || (state->deadlocked && (over || census->all_pictured))) {
        conclusion->outcome = OUTCOME_HUNG;
        drop_findings(findings, PRECEDENCE_KILL);
        drop_findings(findings, PRECEDENCE_CRASH);
    }
}

/* Returns the episode that has not ended, or 0. */
static uint64_t conclude_latest(hang_state_t *state, conclusion_t *conclusion)
{
    inquiry_t inquiry;
    open_inquiry(&inquiry, conclusion, &state->scene, true);
    /* A crash explains itself, unless it came of the watchdogs' ending the job. */
    bool crashed =
        conclusion->outcome == OUTCOME_CRASHED && !(inquiry.census.any_flags & WAITS_ENDED);
    /* Ranks that all exit without MPI_Finalize were hung only if some waited to the last. */
    bool ended_well = inquiry.census.all_finished ||
                      (conclusion->outcome == OUTCOME_FINISHED && !is_awaited(&inquiry.guess));
    state->ended = (inquiry.census.any_flags & WAITS_ENDED) != 0;
    if (crashed)
        judge_crash(&inquiry);
    else if (!ended_well)
        judge_latest(state, &inquiry);

    ranks_t named = {0};
    for (size_t i = 0; i < conclusion->findings->count; i++)
        if (conclusion->findings->items[i].precedence == PRECEDENCE_HANG)
            ranks_merge(&named, &conclusion->findings->items[i].ranks);
    state->awaited = is_awaited(&inquiry.guess);
    if (state->awaited || named.count > 0)
        state->groups = story_groups(&inquiry.teller, NULL, &named);
    ranks_free(&named);
    uint64_t lasting = state->hung || inquiry.census.all_still ? inquiry.census.episode : 0;
    close_inquiry(&inquiry);
    return lasting;
}

/* Stalls at one place are one finding, which tells of the longest. */
static void fold_stall(findings_t *findings, size_t first)
{
    const finding_t *latest = &findings->items[findings->count - 1];
    for (size_t i = first; i + 1 < findings->count; i++) {
        finding_t *earlier = &findings->items[i];
        if (earlier->where != latest->where)
            continue;
        earlier->count = MAX(earlier->count, 1) + 1;
        ranks_merge(&earlier->ranks, &latest->ranks);
        findings_remove(findings, findings->count - 1);
        return;
    }
}

static void conclude_stall(episode_t *episode, conclusion_t *conclusion, size_t first_stall)
{
    findings_t *findings = conclusion->findings;
    size_t first = findings->count;
    inquiry_t inquiry;
    open_inquiry(&inquiry, conclusion, &episode->scene, false);
    /* With nobody waiting, the ranks just had much to compute. */
    if (is_awaited(&inquiry.guess))
        story_of_standstill(&inquiry.teller, findings);
    label(findings, first, "stall", STRATA_WARNING, PRECEDENCE_INFERENCE);
    const page_t *page = &inquiry.teller.page;
    prefix_messages(findings, first,
                    pool_format(page->pool, "the job stood still for %s, and then moved on: ",
                                page_time(page, (double)episode->ms * 1e6)),
                    page->pool);
    if (findings->count == first + 1)
        fold_stall(findings, first_stall);
    close_inquiry(&inquiry);
}

static int by_length(const void *a, const void *b)
{
    const episode_t *first = *(episode_t *const *)a, *second = *(episode_t *const *)b;
    return first->ms != second->ms ? ORDER(second->ms, first->ms)
                                   : ORDER(first->number, second->number);
}

static void conclude(void *own, conclusion_t *conclusion)
{
    hang_state_t *state = own;
    uint64_t lasting = 0;
    const ending_t *ending = &conclusion->summary->ending;
    if (state->scene.actor_count > 0 &&
        (conclusion->outcome != OUTCOME_FINISHED || ending->fates[FATE_EXITED].processes > 0))
        lasting = conclude_latest(state, conclusion);
    episode_t **episodes = map_sorted(&state->episodes, by_length);
    size_t first = conclusion->findings->count;
    for (size_t i = 0; i < state->episodes.count; i++)
        if (episodes[i]->number != lasting && episodes[i]->scene.actor_count > 0)
            conclude_stall(episodes[i], conclusion, first);
    free(episodes);
    if (state->episode_count > WAITS_EPISODES && conclusion->findings->count > first) {
        finding_t *stall = &conclusion->findings->items[first];
        stall->message = pool_format(
            conclusion->study->pool, "%s. It stood still %ju times, and the first %d were kept",
            stall->message, (uintmax_t)state->episode_count, WAITS_EPISODES);
    }
}

static void free_state(void *own)
{
    hang_state_t *state = own;
    scene_free(&state->scene);
    for (size_t i = 0; i < state->episodes.count; i++)
        scene_free(&((episode_t *)map_at(&state->episodes, i))->scene);
    map_free(&state->episodes);
    groups_free(&state->groups);
}

const method_t method_hang = {.name = "hang",
                              .order = 30,
                              .size = sizeof(hang_state_t),
                              .add_process = add_process,
                              .add_event = add_event,
                              .merge = merge,
                              .conclude = conclude,
                              .free = free_state,
                              .text = hang_write_text,
                              .json = hang_write_json,
                              .dot = hang_write_dot};
