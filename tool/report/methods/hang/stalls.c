/* Tells of the hangs that ended. */
#include "tool/report/methods/hang/inquiry.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <sys/param.h>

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
    inquiry_open(&inquiry, conclusion, &episode->scene, false);
    /* With nobody waiting, the ranks just had much to compute. */
    if (inquiry_is_awaited(&inquiry))
        story_of_standstill(&inquiry.teller, findings);
    inquiry_label(findings, first, "stall", STRATA_WARNING, PRECEDENCE_INFERENCE);
    const page_t *page = &inquiry.teller.page;
    inquiry_prefix(findings, first,
                   pool_format(page->pool, "the job stood still for %s, and then moved on: ",
                               page_time(page, (double)episode->ms * 1e6)),
                   page->pool);
    if (findings->count == first + 1)
        fold_stall(findings, first_stall);
    inquiry_close(&inquiry);
}

static int by_length(const void *a, const void *b)
{
    const episode_t *first = *(episode_t *const *)a, *second = *(episode_t *const *)b;
    return first->ms != second->ms ? ORDER(second->ms, first->ms)
                                   : ORDER(first->number, second->number);
}

void conclude_stalls(hang_state_t *state, conclusion_t *conclusion, uint64_t lasting)
{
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
