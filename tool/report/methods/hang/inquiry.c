/* Sums up what the ranks of a scene say, and weaves its graph. */
#include "tool/report/methods/hang/inquiry.h"

#include "record/format.h"

#include <sys/param.h>

enum {
    SAVING_LAG_MS = 3 * 1000 * RECORD_SAVE_SECONDS
};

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
            census.episode = MAX(census.episode, actor->pose->episode);
        if ((actor->flags & WAITS_FINISHED) || actor->exited)
            continue;
        census.all_finished = false;
        bool lags = latest_ms > actor->elapsed_ms &&
                    latest_ms - actor->elapsed_ms > MAX(actor->pose->after_ms, SAVING_LAG_MS);
        if (!(actor->flags & WAITS_STILL) && (lags || ranks_contain(&scene->silent, actor->rank))) {
            ranks_add(&census.silent, actor->rank);
            continue;
        }
        census.all_still &= (actor->flags & WAITS_STILL) != 0;
        census.all_pictured &= actor->pose->stand_count > 0;
        census.least_idle_ms = MIN(census.least_idle_ms, actor->idle_ms);
    }
    /* Only the judge has heard whether another world is at work. */
    census.all_still &=
        (census.any_flags & (has_foreign_peers(scene) ? WAITS_DECLARED : WAITS_STILL)) != 0;
    return census;
}

void inquiry_label(findings_t *findings, size_t first, const char *kind, strata_severity_t severity,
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

void inquiry_open(inquiry_t *inquiry, conclusion_t *conclusion, scene_t *scene, bool latest)
{
    uint32_t size = MIN(world_size(&conclusion->summary->world), SCENE_MOST_RANKS);
    scene_settle(scene, size);
    *inquiry = (inquiry_t){.conclusion = conclusion,
                           .size = size,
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

void inquiry_close(inquiry_t *inquiry)
{
    web_free(&inquiry->guess);
    ledger_free(&inquiry->ledger);
    ranks_free(&inquiry->census.silent);
}

bool inquiry_is_awaited(const inquiry_t *inquiry)
{
    const web_t *web = &inquiry->guess;
    for (uint32_t rank = 0; rank < web->size; rank++)
        if (web->parts[rank].role >= ROLE_WAITING && web->parts[rank].stand != NULL)
            return true;
    return false;
}

void inquiry_prefix(findings_t *findings, size_t first, const char *prefix, pool_t *pool)
{
    for (size_t i = first; i < findings->count; i++)
        findings->items[i].message = pool_format(pool, "%s%s", prefix, findings->items[i].message);
}
