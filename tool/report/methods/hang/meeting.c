/* The gates that stand for a group of ranks: a collective, and the senders of a wildcard. */
#include "tool/report/methods/hang/web.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>

/* The ranks that made one call as their collective with some number. */
typedef struct party {
    call_site_t site;
    int64_t root;
    ranks_t ranks;
} party_t;

/* Without the suffix of the large-count form, which matches the plain one. */
static size_t stem_length(const char *call)
{
    size_t length = strlen(call);
    return length > 2 && strcmp(call + length - 2, "_c") == 0 ? length - 2 : length;
}

static bool is_same_call(const char *a, const char *b)
{
    return a == b || (stem_length(a) == stem_length(b) && strncmp(a, b, stem_length(a)) == 0);
}

static size_t find_parties(const web_t *web, const ranks_t *members, uint64_t context,
                           uint64_t number, party_t **parties)
{
    size_t count = 0;
    RANKS_EACH (rank, members) {
        const member_t *member = scene_member(web->scene, context, rank);
        if (member == NULL || member->count < number || member->count - number >= WAITS_HISTORY)
            continue;
        call_site_t site = member->history->entered[member->count - number].site;
        int64_t root = member->history->entered[member->count - number].root;
        size_t i = 0;
        while (site.call != NULL && i < count &&
               !((*parties)[i].root == root && is_same_call((*parties)[i].site.call, site.call)))
            i++;
        /* If each rank names itself as the root, a few of them show the fault. */
        if (site.call == NULL || i == WAITS_HISTORY)
            continue;
        if (i == count)
            HEAP_PUSH(*parties, count) = (party_t){site, root, {0}};
        ranks_add(&(*parties)[i].ranks, rank);
    }
    return count;
}

/* Of equal parties, the one with the lowest rank is taken as right. */
static void find_odd_party(const web_t *web, const ranks_t *members, uint64_t number,
                           meeting_t *meeting)
{
    party_t *parties = NULL;
    size_t count = find_parties(web, members, meeting->context, number, &parties), usual = 0;
    for (size_t i = 1; i < count; i++)
        if (ranks_size(&parties[i].ranks) > ranks_size(&parties[usual].ranks))
            usual = i;
    for (size_t i = count; i-- > 0;) {
        if (i != usual) {
            ranks_merge(&meeting->odd, &parties[i].ranks);
            meeting->odd_site = parties[i].site;
            meeting->odd_root = parties[i].root;
            meeting->usual_site = parties[usual].site;
            meeting->usual_root = parties[usual].root;
        }
        ranks_free(&parties[i].ranks);
    }
    free(parties);
}

static ranks_t members_of(const web_t *web, uint64_t identity)
{
    const context_t *context = scene_context(web->scene, identity);
    ranks_t all = {0}, members = {0};
    for (size_t i = 0; context != NULL && i < 2; i++)
        ranks_merge(&all, &context->groups[i]);
    RANKS_EACH (rank, &all) {
        if (rank >= web->size)
            break;
        ranks_add(&members, rank);
    }
    ranks_free(&all);
    return members;
}

/* Whether a member may leave the call while some others have not entered it. */
static bool may_need_few(const char *call)
{
    static const char *const words[] = {"bcast", "scatter", "gather", "reduce", "scan"};
    if (call == NULL || strcasestr(call, "alltoallv") != NULL ||
        strcasestr(call, "alltoallw") != NULL)
        return true;
    for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++)
        if (strcasestr(call, words[i]) != NULL)
            return strcasestr(call, "all") == NULL;
    return false;
}

/* Calls that differ may still complete by chance, so then it is stuck only if all members are. */
static void convene(web_t *web, meeting_t *meeting)
{
    ranks_t members = members_of(web, meeting->context);
    RANKS_EACH (rank, &members) {
        const member_t *member = scene_member(web->scene, meeting->context, rank);
        if (member == NULL || member->count < meeting->number)
            ranks_add(&meeting->absent, rank);
    }
    uint64_t number = meeting->number > WAITS_HISTORY ? meeting->number - WAITS_HISTORY : 0;
    while (number++ < meeting->number && meeting->odd.count == 0)
        find_odd_party(web, &members, number, meeting);

    bool at_odds = meeting->odd.count > 0;
    bool needs_all = web->rigour == RIGOUR_GUESS || !may_need_few(meeting->site.call);
    meeting->gate = gates_add(&web->gates, needs_all && !at_odds, false);
    RANKS_EACH (rank, at_odds ? &members : &meeting->absent) {
        gates_link(&web->gates, meeting->gate, rank, false);
    }
    ranks_free(&members);
}

meeting_t *meeting_join(web_t *web, uint32_t rank, const need_t *need)
{
    const uint64_t key[] = {need->context, need->number};
    bool added;
    meeting_t *meeting = map_get(&web->meetings, key, sizeof(key), sizeof(*meeting), &added);
    if (added) {
        *meeting = (meeting_t){
            .context = need->context, .number = need->number, .site = need->site, .one_site = true};
        convene(web, meeting);
    }
    meeting->one_site &= meeting->site.where == need->site.where;
    ranks_add(&meeting->waiting, rank);
    return meeting;
}

const meeting_t *meeting_find(const web_t *web, const need_t *need)
{
    const uint64_t key[] = {need->context, need->number};
    return need->kind >= WAITS_COLLECTIVE ? map_find(&web->meetings, key, sizeof(key)) : NULL;
}

void meeting_free(meeting_t *meeting)
{
    ranks_free(&meeting->waiting);
    ranks_free(&meeting->absent);
    ranks_free(&meeting->odd);
}

uint32_t wildcard_gate(web_t *web, uint32_t rank, uint64_t context)
{
    const context_t *known = scene_context(web->scene, context);
    bool inter = known != NULL && (known->flags & WAITS_CONTEXT_INTER);
    const uint64_t key[] = {context, inter && ranks_contain(&known->groups[0], rank)};
    bool added;
    uint32_t *gate = map_get(&web->wildcards, key, sizeof(key), sizeof(*gate), &added);
    if (!added)
        return *gate;
    bool unknown =
        known == NULL || known->groups[key[1]].count == 0 || (known->flags & WAITS_CONTEXT_FOREIGN);
    *gate = gates_add(&web->gates, false, unknown);
    web->gates.items[*gate].wildcard = true;
    if (known == NULL)
        return *gate;
    RANKS_EACH (sender, &known->groups[key[1]]) {
        if (sender >= web->size)
            break;
        gates_link(&web->gates, *gate, sender, false);
    }
    return *gate;
}
