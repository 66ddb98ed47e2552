/* Says what ranks wait for, one by one and in groups. */
#include "tool/report/methods/hang/story.h"

#include "tool/report/base/heap.h"
#include "tool/report/methods/progress/progress.h"

#include <stdlib.h>
#include <string.h>

enum {
    FEW_RANKS = 8,
    MOST_RELATED = 32,
};

ranks_t story_least(const teller_t *teller, const ranks_t *among, const char **reason)
{
    const char *unused;
    ranks_t least = {0};
    reason = reason != NULL ? reason : &unused;
    *reason = NULL;
    if (teller->summary != NULL && ranks_size(among) > 1)
        least = progress_least(teller->summary, among, reason, teller->page.pool);
    if (least.count == 0)
        ranks_merge(&least, among);
    return least;
}

const char *story_context_name(const teller_t *teller, uint64_t context)
{
    static const char *const types[] = {"communicator", "window", "file"};
    const context_t *known = scene_context(teller->web->scene, context);
    if (known == NULL || known->name != NULL)
        return known != NULL ? known->name : NULL;
    const char *type = types[known->type < sizeof(types) / sizeof(*types) ? known->type : 0];
    const place_t *place = known->made_at;
    if (place == NULL || place->file == NULL)
        return pool_format(teller->page.pool, "%s %04x", type, (unsigned)(context & 0xffff));
    return pool_format(teller->page.pool, "the %s made at %s:%u", type, basename(place->file),
                       place->line);
}

call_site_t story_site(const web_t *web, uint32_t rank)
{
    const part_t *part = &web->parts[rank];
    bool outside = part->role == ROLE_COMPUTING || part->role == ROLE_SILENT || part->stand == NULL;
    const place_t *spot = part->actor != NULL && part->actor->pose->spot != NULL
                              ? part->actor->pose->spot->where
                              : NULL;
    if (outside)
        return (call_site_t){NULL, spot};
    call_site_t site = part->need != NULL ? part->need->want->site : part->stand->site;
    /* An interpreter's own frames say nothing, and only a stack sample has those of its program. */
    if (site.where == NULL || (site.where->file == NULL && spot != NULL && spot->file != NULL &&
                               part->actor->pose->spot->in_mpi))
        site.where = spot;
    return site;
}

static bool is_message(const need_t *need)
{
    return need->want->kind != WAITS_UNKNOWN && need->want->kind < WAITS_COLLECTIVE;
}

/* `peers` are those of a message, or the absent members of a collective. */
static awaited_t describe(const teller_t *teller, const need_t *need, const ranks_t *peers,
                          bool one_tag)
{
    pool_t *pool = teller->page.pool;
    awaited_t awaited = {.communicator = story_context_name(teller, need->want->context),
                         .has_tag = is_message(need) && one_tag && need->tag != WAITS_NONE,
                         .tag = need->tag};
    const char *direction =
        need->want->kind >= WAITS_COLLECTIVE || need->want->kind == WAITS_UNKNOWN ? "for"
        : need->want->kind >= WAITS_RECEIVE                                       ? "from"
                                                                                  : "to";
    char *text = NULL;
    if (need->peer == WAITS_ANY) {
        awaited.peers = "any";
        heap_append(&text, "from any rank");
    } else if (peers->count > 0) {
        char *all = ranks_text(peers); /* too long for a string of the pool */
        awaited.peers = pool_intern(pool, all, strlen(all) + 1);
        free(all);
        heap_append(&text, "%s %s", direction, ranks_phrase(peers, pool));
    }
    if (awaited.has_tag && need->tag >= 0)
        heap_append(&text, "%stag %d", text != NULL ? ", " : "", need->tag);
    else if (awaited.has_tag)
        heap_append(&text, "%sany tag", text != NULL ? ", " : "");
    if (awaited.communicator != NULL)
        heap_append(&text, "%son %s", text != NULL ? ", " : "", awaited.communicator);
    awaited.phrase = text != NULL ? pool_take(pool, text) : NULL;
    return awaited;
}

static void pile_peers(const web_t *web, const need_t *need, ranks_t *pile)
{
    const meeting_t *meeting = meeting_find(web, need);
    if (meeting != NULL)
        ranks_pile_all(pile, &meeting->absent);
    else if (need->peer >= 0)
        ranks_pile(pile, (rank_range_t){(uint32_t)need->peer, (uint32_t)need->peer});
}

const char *story_of_rank(const teller_t *teller, uint32_t rank)
{
    const part_t *part = &teller->web->parts[rank];
    const stand_t *stand = part->stand;
    if (stand == NULL || part->role == ROLE_DONE)
        return pool_format(teller->page.pool, "rank %u %s", rank,
                           stand != NULL ? "is in MPI_Finalize" : "has finished");
    char *text = heap_format("rank %u %s %s", rank,
                             stand->stance == WAITS_POLLING ? "polls with" : "waits in",
                             stand->site.call != NULL ? stand->site.call : "MPI");
    if (part->need != NULL) {
        ranks_t peers = {0};
        pile_peers(teller->web, part->need, &peers);
        ranks_sort(&peers);
        const char *phrase = describe(teller, part->need, &peers, true).phrase;
        if (part->need->want->site.call != stand->site.call && part->need->want->site.call != NULL)
            heap_append(&text, " for %s", part->need->want->site.call);
        if (phrase != NULL)
            heap_append(&text, " (%s)", phrase);
        ranks_free(&peers);
    }
    return pool_take(teller->page.pool, text);
}

/* It has no padding. */
typedef struct group_key {
    call_site_t site;
    uint64_t context, number, role, kind, own_rank;
} group_key_t;

typedef struct gathering {
    group_t group;
    const need_t *need;
    bool several_tags;
} gathering_t;

static void gather(const teller_t *teller, map_t *gatherings, uint32_t rank, bool named, bool apart)
{
    const part_t *part = &teller->web->parts[rank];
    const need_t *need = part->need;
    bool collective = need != NULL && need->want->kind >= WAITS_COLLECTIVE;
    group_key_t key = {.site = story_site(teller->web, rank),
                       .context = need != NULL ? need->want->context : 0,
                       .number =
                           collective ? need->number : need != NULL && need->peer == WAITS_ANY,
                       .role = part->role,
                       .kind = need != NULL ? need->want->kind : 0,
                       .own_rank = apart && !collective && need != NULL ? rank + 2 : named};
    bool added;
    gathering_t *gathering = map_get(gatherings, &key, sizeof(key), sizeof(*gathering), &added);
    if (added)
        *gathering = (gathering_t){
            {.related = {.call = key.site.call, .where = key.site.where}, part->role, named, {0}},
            need,
            false};
    ranks_add(&gathering->group.related.ranks, rank);
    if (need != NULL && (added || !collective)) {
        gathering->several_tags |= need->tag != gathering->need->tag;
        pile_peers(teller->web, need, &gathering->group.awaits);
    }
}

static int by_importance(const void *a, const void *b)
{
    const group_t *first = a, *second = b;
    if (first->named != second->named)
        return ORDER(second->named, first->named);
    uint64_t sizes[] = {ranks_size(&first->related.ranks), ranks_size(&second->related.ranks)};
    return sizes[0] != sizes[1]
               ? ORDER(sizes[1], sizes[0])
               : ORDER(ranks_first(&first->related.ranks), ranks_first(&second->related.ranks));
}

groups_t story_groups(const teller_t *teller, const bool *marks, const ranks_t *named)
{
    map_t gatherings = {0};
    bool few = ranks_size(named) <= FEW_RANKS;
    for (uint32_t rank = 0; rank < teller->web->size; rank++) {
        bool is_named = ranks_contain(named, rank);
        if (marks == NULL || marks[rank])
            gather(teller, &gatherings, rank, is_named, is_named && few);
    }
    groups_t groups = {0};
    for (size_t i = 0; i < gatherings.count; i++) {
        gathering_t *gathering = map_at(&gatherings, i);
        group_t *group = &gathering->group;
        ranks_sort(&group->awaits);
        if (gathering->need != NULL)
            group->related.awaited =
                describe(teller, gathering->need, &group->awaits, !gathering->several_tags);
        HEAP_PUSH(groups.items, groups.count) = *group;
    }
    map_free(&gatherings);
    heap_sort(groups.items, groups.count, sizeof(group_t), by_importance);
    return groups;
}

void groups_free(groups_t *groups)
{
    for (size_t i = 0; i < groups->count; i++) {
        ranks_free(&groups->items[i].related.ranks);
        ranks_free(&groups->items[i].awaits);
    }
    free(groups->items);
}

void story_relate(finding_t *finding, size_t index, uint32_t rank, call_site_t site,
                  awaited_t awaited)
{
    related_t related = {.call = site.call, .where = site.where, .awaited = awaited};
    ranks_add(&related.ranks, rank);
    HEAP_PUSH(finding->related, finding->related_count) = related;
    index = index < finding->related_count ? index : finding->related_count - 1;
    memmove(&finding->related[index + 1], &finding->related[index],
            (finding->related_count - 1 - index) * sizeof(related));
    finding->related[index] = related;
}

/* Returns how many of them are not named. */
static uint64_t relate_waiters(const teller_t *teller, finding_t *finding, const ranks_t *causes)
{
    const web_t *web = teller->web;
    bool *marks = heap_zeroed(web->gates.count);
    RANKS_EACH (rank, causes) {
        marks[rank] = true;
    }
    gates_mark_waiters(&web->gates, marks);
    groups_t groups = story_groups(teller, marks, &finding->ranks);
    uint64_t waiters = 0;
    for (size_t i = 0; i < groups.count; i++) {
        group_t *group = &groups.items[i];
        if (!group->named)
            waiters += ranks_size(&group->related.ranks);
        if (group->related.call != NULL && finding->related_count < MOST_RELATED) {
            HEAP_PUSH(finding->related, finding->related_count) = group->related;
            group->related.ranks = (ranks_t){0};
        }
    }
    groups_free(&groups);
    free(marks);
    return waiters;
}

finding_t *story_add(const teller_t *teller, findings_t *findings, finding_t finding,
                     const ranks_t *named, const ranks_t *causes)
{
    finding_t *added = findings_add(findings, finding, named);
    uint64_t waiters = relate_waiters(teller, added, causes);
    if (waiters > 0)
        added->message =
            pool_format(teller->page.pool, "%s; %s %s for %s", added->message,
                        page_counted(&teller->page, waiters, "rank"),
                        waiters > 1 ? "wait" : "waits", ranks_size(named) > 1 ? "them" : "it");
    const actor_t *actor = teller->web->parts[ranks_first(named)].actor;
    if (actor != NULL && actor->host != NULL) {
        HEAP_PUSH(added->facts, added->fact_count) = (fact_t){"host", actor->host, 0};
        HEAP_PUSH(added->facts, added->fact_count) = (fact_t){"pid", NULL, actor->pid};
    }
    return added;
}
