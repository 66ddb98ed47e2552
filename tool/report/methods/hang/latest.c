/* Decides whether a job is deadlocked or hung, by its latest records. */
#include "tool/report/methods/hang/inquiry.h"

enum {
    /* A job that is ended after standing still for this long gets a warning. */
    SUSPICIOUS_MS = 2000
};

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
    inquiry_label(findings, first, "deadlock", STRATA_ERROR, PRECEDENCE_HANG);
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

/* Ranks that leave no record here may be at work, unless a watchdog has heard from them or nobody
 * is past MPI_Init. */
static void doubt_unheard(hang_state_t *state, const inquiry_t *inquiry, size_t first)
{
    const conclusion_t *conclusion = inquiry->conclusion;
    const world_t *world = &conclusion->summary->world;
    bool all_starting = conclusion->summary->ending.starting == world->processes;
    if ((inquiry->census.any_flags & (WAITS_DECLARED | WAITS_ENDED)) ||
        ranks_size(&world->present) >= world_size(world) ||
        (all_starting && conclusion->outcome != OUTCOME_RUNNING))
        return;
    inquiry_label(conclusion->findings, first, "hang", STRATA_WARNING, PRECEDENCE_HANG);
    inquiry_prefix(conclusion->findings, first,
                   "the ranks that record here stood still, but the others may not have: ",
                   conclusion->study->pool);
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
    if (inquiry->census.all_still && inquiry_is_awaited(inquiry))
        story_of_standstill(&inquiry->teller, findings);
    inquiry_label(findings, first, "hang", STRATA_ERROR, PRECEDENCE_HANG);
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
        inquiry_label(findings, first, "hang", STRATA_ERROR, PRECEDENCE_HANG);
        doubt_unheard(state, inquiry, first);
    } else if (!state->deadlocked && conclusion->outcome == OUTCOME_KILLED &&
               census->all_pictured && census->least_idle_ms >= SUSPICIOUS_MS &&
               inquiry_is_awaited(inquiry)) {
        story_of_standstill(&inquiry->teller, findings);
        inquiry_label(findings, first, "hang", STRATA_WARNING, PRECEDENCE_HANG);
        inquiry_prefix(findings, first,
                       "the job stood still when it was ended: ", conclusion->study->pool);
    }
    bool over = conclusion->outcome != OUTCOME_RUNNING;
    if (state->hung || (state->deadlocked && (over || census->all_pictured))) {
        conclusion->outcome = OUTCOME_HUNG;
        drop_findings(findings, PRECEDENCE_KILL);
        drop_findings(findings, PRECEDENCE_CRASH);
    }
}

uint64_t conclude_latest(hang_state_t *state, conclusion_t *conclusion)
{
    inquiry_t inquiry;
    inquiry_open(&inquiry, conclusion, &state->scene, true);
    /* A crash explains itself, unless it came of the watchdogs' ending the job. */
    bool crashed =
        conclusion->outcome == OUTCOME_CRASHED && !(inquiry.census.any_flags & WAITS_ENDED);
    /* Ranks that all exit without MPI_Finalize were hung only if some waited to the last. */
    bool ended_well = inquiry.census.all_finished ||
                      (conclusion->outcome == OUTCOME_FINISHED && !inquiry_is_awaited(&inquiry));
    state->ended = (inquiry.census.any_flags & WAITS_ENDED) != 0;
    if (crashed)
        judge_crash(&inquiry);
    else if (!ended_well)
        judge_latest(state, &inquiry);

    ranks_t named = {0};
    for (size_t i = 0; i < conclusion->findings->count; i++)
        if (conclusion->findings->items[i].precedence == PRECEDENCE_HANG)
            ranks_merge(&named, &conclusion->findings->items[i].ranks);
    state->awaited = inquiry_is_awaited(&inquiry);
    if (state->awaited || named.count > 0)
        state->groups = story_groups(&inquiry.teller, NULL, &named);
    ranks_free(&named);
    uint64_t lasting = state->hung || inquiry.census.all_still ? inquiry.census.episode : 0;
    inquiry_close(&inquiry);
    return lasting;
}
