/* The gates that stand for a group of ranks: a collective, and the senders of a wildcard. */
#include "tool/report/methods/hang/web.h"

#include <string.h>

/* The ranks that made one call as their collective with some number. */
typedef struct party {
    call_site_t site;
    int64_t root;
    uint64_t size;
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

typedef struct parties {
    party_t items[WAITS_HISTORY]; /* if each rank names itself as the root, a few show the fault */
    size_t count;
} parties_t;

/* The troupe's party, which is added if need be. NULL if its call is not known, or finds no room.
 */
static party_t *party_of(parties_t *parties, const troupe_t *troupe, uint64_t number)
{
    if (troupe->count < number || troupe->count - number >= WAITS_HISTORY)
        return NULL;
    party_t own = {.site = troupe->history->entered[troupe->count - number].site,
                   .root = troupe->history->entered[troupe->count - number].root};
    if (own.site.call == NULL)
        return NULL;
    for (party_t *party = parties->items; party < parties->items + parties->count; party++)
        if (party->root == own.root && is_same_call(party->site.call, own.site.call))
            return party;
    if (parties->count == WAITS_HISTORY)
        return NULL;
    parties->items[parties->count] = own;
    return &parties->items[parties->count++];
}

/* Of equal parties, the one with the lowest rank is taken as right. */
static void find_odd_party(const context_t *context, const ranks_t *members, uint64_t number,
                           meeting_t *meeting)
{
    parties_t parties = {0};
    for (size_t i = 0; i < context->troupe_count; i++) {
        party_t *party = party_of(&parties, context->troupes[i], number);
        if (party != NULL)
            party->size += ranks_size(&context->troupes[i]->ranks);
    }
    if (parties.count < 2)
        return;
    const party_t *usual = parties.items;
    for (size_t i = 1; i < parties.count; i++)
        usual = parties.items[i].size > usual->size ? &parties.items[i] : usual;
    ranks_t odd = {0};
    for (size_t i = 0; i < context->troupe_count; i++) {
        const party_t *party = party_of(&parties, context->troupes[i], number);
        if (party != NULL && party != usual)
            ranks_pile_all(&odd, &context->troupes[i]->ranks);
    }
    ranks_sort(&odd);
    meeting->odd = ranks_within(&odd, members);
    ranks_free(&odd);
    const party_t *first_odd = &parties.items[usual == parties.items];
    meeting->odd_site = first_odd->site;
    meeting->odd_root = first_odd->root;
    meeting->usual_site = usual->site;
    meeting->usual_root = usual->root;
}

static ranks_t find_absent(const context_t *context, const ranks_t *members, uint64_t number)
{
    ranks_t entered = {0};
    for (size_t i = 0; i < context->troupe_count; i++)
        if (context->troupes[i]->count >= number)
            ranks_pile_all(&entered, &context->troupes[i]->ranks);
    ranks_sort(&entered);
    ranks_t absent = ranks_outside(members, &entered);
    ranks_free(&entered);
    return absent;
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
    static const context_t unknown;
    const context_t *context = scene_context(web->scene, meeting->context);
    context = context != NULL ? context : &unknown;
    ranks_t members = {0};
    ranks_merge(&members, &context->groups[0]);
    ranks_merge(&members, &context->groups[1]);
    meeting->absent = find_absent(context, &members, meeting->number);
    meeting->absent_size = ranks_size(&meeting->absent);
    uint64_t number = meeting->number > WAITS_HISTORY ? meeting->number - WAITS_HISTORY : 0;
    while (number++ < meeting->number && meeting->odd.count == 0)
        find_odd_party(context, &members, number, meeting);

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
    const uint64_t key[] = {need->want->context, need->number};
    bool added;
    meeting_t *meeting = map_get(&web->meetings, key, sizeof(key), sizeof(*meeting), &added);
    if (added) {
        *meeting = (meeting_t){.context = need->want->context,
                               .number = need->number,
                               .site = need->want->site,
                               .one_site = true};
        convene(web, meeting);
    }
    meeting->one_site &= meeting->site.where == need->want->site.where;
    ranks_add(&meeting->waiting, rank);
    return meeting;
}

const meeting_t *meeting_find(const web_t *web, const need_t *need)
{
    const uint64_t key[] = {need->want->context, need->number};
    return need->want->kind >= WAITS_COLLECTIVE ? map_find(&web->meetings, key, sizeof(key)) : NULL;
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
        gates_link(&web->gates, *gate, sender, false);
    }
    return *gate;
}
