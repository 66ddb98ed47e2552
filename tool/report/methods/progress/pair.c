/* Compares two parties: by their counts in the loops that they share, and then by position. */
#include "tool/report/methods/progress/pair.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>

/* Lower ones have their say first: collectives, which ranks pass together, then outer loops, and
 * last branches. */
static size_t precedence(const node_t *node)
{
    size_t depth = node->loop != NULL ? node->loop->depth : 0;
    size_t tier = node->station->collective ? 0 : node->branch ? 2 : 1;
    return tier * (SIZE_MAX / 4) + depth;
}

verdict_t pair_count(const meetings_t *meetings)
{
    verdict_t verdict = {.standing = STANDING_LEVEL};
    for (size_t i = 0; i < meetings->count; i++) {
        const meeting_t *meeting = &meetings->items[i];
        standing_t standing = meeting_standing(meeting);
        if (standing == STANDING_LEVEL || meeting->misleads || meeting->doubtful)
            continue;
        const node_t *best = verdict.counted.node;
        int order = best != NULL ? ORDER(precedence(meeting->node), precedence(best)) : -1;
        if (order < 0)
            verdict = (verdict_t){standing, *meeting};
        else if (order == 0 && standing != verdict.standing)
            verdict.standing = STANDING_UNRELATED;
    }
    return verdict;
}

/* Whether one can get there without a visit that the counts would show. */
static bool reaches(const chart_t *chart, const meetings_t *barriers, const node_t *from,
                    const node_t *to)
{
    bool *closed = heap_zeroed(chart->node_count);
    for (size_t i = 0; i < barriers->count; i++)
        closed[barriers->items[i].node - chart->nodes] = !barriers->items[i].misleads &&
                                                         !barriers->items[i].doubtful &&
                                                         !barriers->items[i].node->branch;
    const node_t **open = NULL;
    size_t open_count = 0;
    bool found = false;
    HEAP_PUSH(open, open_count) = from;
    for (size_t done = 0; done < open_count && !found; done++)
        for (size_t i = 0; i < open[done]->next_count; i++) {
            const node_t *next = open[done]->next[i];
            if (closed[next - chart->nodes])
                continue;
            closed[next - chart->nodes] = true;
            found |= next == to;
            HEAP_PUSH(open, open_count) = next;
        }
    free(closed);
    free((void *)open);
    return found;
}

static standing_t by_reach(const chart_t *chart, const meetings_t *barriers, const party_t *first,
                           const party_t *second)
{
    bool forward = reaches(chart, barriers, first->at.node, second->at.node);
    bool backward = reaches(chart, barriers, second->at.node, first->at.node);
    if (forward == backward)
        return STANDING_UNRELATED;
    return forward ? STANDING_BEHIND : STANDING_AHEAD;
}

/* In a state that they need not visit equally often, either may be the one that has gone on. */
static standing_t by_stance(const party_t *first, const party_t *second)
{
    const node_t *node = first->at.node;
    if (first->stance == second->stance)
        return STANDING_LEVEL;
    if (node->loop != NULL && (node->uneven || first->at.count != second->at.count))
        return STANDING_UNRELATED;
    return first->stance < second->stance ? STANDING_BEHIND : STANDING_AHEAD;
}

/* A way that no rank has come back from yet looks like an exit. It is taken for a detour if the
 * others have gone on to a collective of the loop, unless it leads to a collective too. */
static bool is_on_detour(verdict_t verdict, const party_t *first, const party_t *second)
{
    const node_t *node = verdict.counted.node;
    if (verdict.standing != STANDING_BEHIND && verdict.standing != STANDING_AHEAD)
        return false;
    const party_t *behind = verdict.standing == STANDING_BEHIND ? first : second;
    const party_t *ahead = behind == first ? second : first;
    return node->station->collective && node_outermost(node) == node_outermost(ahead->at.node) &&
           !(behind->at.node->station->collective && behind->stance == GRAPH_INSIDE);
}

/* For two in one loop, which no count but perhaps that of a branch tells apart. */
static verdict_t by_position(const chart_t *chart, const meetings_t *meetings, verdict_t counted,
                             const party_t *first, const party_t *second)
{
    standing_t standing = first->at.node == second->at.node
                              ? by_stance(first, second)
                              : by_reach(chart, meetings, first, second);
    bool decides = standing == STANDING_BEHIND || standing == STANDING_AHEAD;
    return decides || counted.standing == STANDING_LEVEL ? (verdict_t){.standing = standing}
                                                         : counted;
}

verdict_t pair_compare(const chart_t *chart, const party_t *first, const party_t *second)
{
    const node_t *here = first->at.node, *there = second->at.node;
    bool together =
        here == there || (here->loop != NULL && node_outermost(here) == node_outermost(there));
    meetings_t meetings = pair_meetings(first, second, false);
    verdict_t verdict = pair_count(&meetings);
    if (!together && !is_on_detour(verdict, first, second))
        verdict = (verdict_t){.standing = by_reach(chart, &(meetings_t){0}, first, second)};
    else if (verdict.standing == STANDING_LEVEL || verdict.counted.node->branch)
        verdict = by_position(chart, &meetings, verdict, first, second);
    free(meetings.items);
    return verdict;
}
