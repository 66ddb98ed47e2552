/* Explains each knot of the wait-for graph, and names the fewest ranks that show it. */
#include "tool/report/methods/hang/story.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>

enum {
    TOLD_RANKS = 3, /* in a message */
    MOST_TALES = 8,
};

typedef struct tale {
    ranks_t named, causes;
    uint32_t rank; /* whose call is the finding's */
    call_site_t site;
    const stray_t *stray;
    char *text;
} tale_t;

static const char *plural(const ranks_t *ranks, const char *one, const char *several)
{
    return ranks_size(ranks) > 1 ? several : one;
}

static void name_ranks(const teller_t *teller, tale_t *tale, const ranks_t *ranks)
{
    ranks_t least = story_least(teller, ranks, NULL);
    ranks_merge(&tale->named, ranks);
    tale->rank = ranks_first(least.count > 0 ? &least : ranks);
    tale->site = story_site(teller->web, tale->rank);
    ranks_free(&least);
}

static void append_ranks(const teller_t *teller, tale_t *tale, const ranks_t *ranks)
{
    uint64_t told = 0;
    RANKS_EACH (rank, ranks) {
        if (told++ < TOLD_RANKS)
            heap_append(&tale->text, "%s%s", told > 1 ? ", " : "", story_of_rank(teller, rank));
    }
    if (told > TOLD_RANKS)
        heap_append(&tale->text, ", and so on");
}

static const char *call_with_root(const teller_t *teller, call_site_t site, int64_t root, bool show)
{
    return show && root >= 0
               ? pool_format(teller->page.pool, "%s with root %jd", site.call, (intmax_t)root)
               : site.call;
}

static void tell_mismatch(const teller_t *teller, const meeting_t *meeting, tale_t *tale)
{
    bool by_root = meeting->odd_site.call == meeting->usual_site.call;
    name_ranks(teller, tale, &meeting->odd);
    if (meeting->odd_site.where != NULL && meeting->odd_site.where->file != NULL)
        tale->site = meeting->odd_site;
    heap_append(&tale->text, "%s called %s on %s where the others called %s",
                ranks_phrase(&meeting->odd, teller->page.pool),
                call_with_root(teller, meeting->odd_site, meeting->odd_root, by_root),
                story_context_name(teller, meeting->context),
                call_with_root(teller, meeting->usual_site, meeting->usual_root, by_root));
}

static void tell_minority(const teller_t *teller, const meeting_t *meeting, const ranks_t *absent,
                          tale_t *tale)
{
    pool_t *pool = teller->page.pool;
    const char *context = story_context_name(teller, meeting->context);
    if (ranks_size(&meeting->waiting) < ranks_size(absent)) {
        name_ranks(teller, tale, &meeting->waiting);
        heap_append(&tale->text,
                    "only %s called %s on %s; %s did not: ", ranks_phrase(&meeting->waiting, pool),
                    meeting->site.call, context, ranks_phrase(absent, pool));
    } else {
        name_ranks(teller, tale, absent);
        heap_append(&tale->text,
                    "%s %s not called %s on %s, and cannot: ", ranks_phrase(absent, pool),
                    plural(absent, "has", "have"), meeting->site.call, context);
    }
    heap_append(&tale->text, "%s", story_of_rank(teller, ranks_first(absent)));
}

/* Whether the absent ranks have gone past the collective, rather than not reached it. */
static bool has_skipped(const teller_t *teller, const meeting_t *meeting, const ranks_t *absent)
{
    ranks_t both = {0};
    ranks_merge(&both, absent);
    ranks_merge(&both, &meeting->waiting);
    ranks_t least = story_least(teller, &both, NULL);
    bool ahead = !ranks_overlap(&least, absent), behind = !ranks_overlap(&least, &meeting->waiting);
    ranks_free(&both);
    ranks_free(&least);
    const place_t *theirs = story_site(teller->web, ranks_first(absent)).where;
    const place_t *skipped = meeting->site.where;
    return ahead || (!behind && meeting->one_site && theirs != NULL && skipped != NULL &&
                     theirs->file != NULL && theirs->file == skipped->file &&
                     theirs->function == skipped->function && theirs->line > skipped->line);
}

static bool tell_collective(const teller_t *teller, const knot_t *knot, tale_t *tale)
{
    const meeting_t *meeting = knot->meeting;
    if (meeting->odd.count > 0) {
        tell_mismatch(teller, meeting, tale);
        return true;
    }
    ranks_t absent =
        ranks_within(&meeting->absent, knot->done.count > 0 ? &knot->done : &knot->ranks);
    uint64_t away = ranks_size(&absent), there = ranks_size(&meeting->waiting);
    bool told = away > 0 && (knot->done.count > 0 || there < away ||
                             (away < there && (ranks_size(&knot->ranks) > 2 * away ||
                                               has_skipped(teller, meeting, &absent))));
    if (told)
        tell_minority(teller, meeting, &absent, tale);
    ranks_free(&absent);
    return told;
}

/* A message that the rank's peer has sent it, and that none of its receives takes. */
static const stray_t *near_miss(const web_t *web, uint32_t rank)
{
    const need_t *need = web->parts[rank].need;
    if (need == NULL || (need->want->kind != WAITS_RECEIVE && need->want->kind != WAITS_PROBE))
        return NULL;
    stray_t *strays;
    const stray_t *best = NULL;
    int best_score = 0;
    for (size_t i = 0, count = ledger_find(web->ledger, rank, WAITS_ANY, &strays); i < count; i++) {
        const stray_t *stray = &strays[i];
        bool from_peer = need->peer == WAITS_ANY || stray->sender == (uint32_t)need->peer;
        int score = 2 * from_peer + (stray->context == need->want->context) +
                    (need->tag == WAITS_ANY || stray->tag == need->tag);
        /* It differs in one of source, communicator and tag. */
        if (score >= (from_peer ? 3 : 2) && score > best_score && !stray->expected &&
            stray->count > stray->claimed) {
            best = stray;
            best_score = score;
        }
    }
    return best;
}

static ranks_t ranks_that(const web_t *web, const ranks_t *among,
                          bool (*test)(const web_t *web, uint32_t rank))
{
    ranks_t chosen = {0};
    RANKS_EACH (rank, among) {
        if (test(web, rank))
            ranks_add(&chosen, rank);
    }
    return chosen;
}

static bool has_near_miss(const web_t *web, uint32_t rank)
{
    const stray_t *stray = near_miss(web, rank);
    const need_t *need = web->parts[rank].need;
    return stray != NULL && (need->peer == WAITS_ANY || stray->sender == (uint32_t)need->peer);
}

static bool waits_for_message(const web_t *web, uint32_t rank)
{
    const need_t *need = web->parts[rank].need;
    return need != NULL && need->want->kind < WAITS_COLLECTIVE;
}

static bool polls(const web_t *web, uint32_t rank)
{
    return web->parts[rank].stand != NULL && web->parts[rank].stand->stance == WAITS_POLLING;
}

/* Whether some rank of its knot waits for this very one, and not for any sender. */
static bool is_singled_out(const web_t *web, uint32_t rank)
{
    gate_walk_t walk = gates_entering(&web->gates, rank);
    for (const gate_edge_t *edge; (edge = gates_next(&walk)) != NULL;) {
        const gate_t *waiter = &web->gates.items[edge->from];
        if (!edge->weak && !waiter->wildcard && waiter->knot == web->gates.items[rank].knot)
            return true;
    }
    return false;
}

/* Takes those that pass the test, if some do and not all. */
static bool narrow(const web_t *web, ranks_t *ranks, bool (*test)(const web_t *web, uint32_t rank))
{
    ranks_t chosen = ranks_that(web, ranks, test);
    bool narrower = chosen.count > 0 && ranks_size(&chosen) < ranks_size(ranks);
    ranks_free(narrower ? ranks : &chosen);
    if (narrower)
        *ranks = chosen;
    return narrower;
}

static void tell_cycle(const teller_t *teller, const knot_t *knot, tale_t *tale)
{
    const web_t *web = teller->web;
    ranks_t named = {0}, talkers = ranks_that(web, &knot->ranks, waits_for_message);
    ranks_merge(&named, &knot->ranks);
    if (!narrow(web, &named, polls) && !narrow(web, &named, is_singled_out) &&
        ranks_size(&talkers) < ranks_size(&named))
        narrow(web, &named, has_near_miss);
    name_ranks(teller, tale, &named);
    ranks_t missed = ranks_that(web, &named, has_near_miss);
    if (missed.count > 0)
        tale->site = story_site(web, tale->rank = ranks_first(&missed));

    if (ranks_size(&knot->ranks) > 1)
        heap_append(&tale->text,
                    "%s wait for each other: ", ranks_phrase(&knot->ranks, teller->page.pool));
    append_ranks(teller, tale, ranks_size(&knot->ranks) <= TOLD_RANKS ? &knot->ranks : &named);
    if (ranks_size(&knot->ranks) == 1)
        heap_append(&tale->text, ", which no other rank can answer");
    ranks_free(&named);
    ranks_free(&talkers);
    ranks_free(&missed);
}

/* The few that left are at fault if more are stuck, and else those that still wait. */
static void tell_desertion(const teller_t *teller, const knot_t *knot, tale_t *tale)
{
    const web_t *web = teller->web;
    pool_t *pool = teller->page.pool;
    ranks_t done = web_ranks(web, ROLE_DONE), missed = ranks_that(web, &knot->ranks, has_near_miss);
    uint32_t waiter = ranks_first(missed.count > 0 ? &missed : &knot->ranks);
    const char *fate = web->parts[ranks_first(&knot->done)].stand != NULL
                           ? plural(&knot->done, "is in MPI_Finalize", "are in MPI_Finalize")
                           : plural(&knot->done, "has finished", "have finished");
    if (missed.count == 0 && 2 * ranks_size(&done) < web->size) {
        name_ranks(teller, tale, &knot->done);
        heap_append(&tale->text, "%s %s, while %s", ranks_phrase(&knot->done, pool), fate,
                    story_of_rank(teller, waiter));
    } else {
        name_ranks(teller, tale, missed.count > 0 ? &missed : &knot->ranks);
        heap_append(&tale->text, "%s, but %s %s", story_of_rank(teller, tale->rank),
                    ranks_phrase(&knot->done, pool), fate);
    }
    ranks_free(&done);
    ranks_free(&missed);
}

static tale_t tell(const teller_t *teller, const knot_t *knot)
{
    tale_t tale = {0};
    ranks_merge(&tale.causes, &knot->ranks);
    ranks_t missed = ranks_that(teller->web, &knot->ranks, has_near_miss);
    bool by_collective =
        knot->meeting != NULL && (missed.count == 0 || knot->meeting->odd.count > 0);
    ranks_free(&missed);
    if (by_collective && tell_collective(teller, knot, &tale))
        return tale;
    if (knot->done.count > 0)
        tell_desertion(teller, knot, &tale);
    else
        tell_cycle(teller, knot, &tale);
    tale.stray = near_miss(teller->web, tale.rank);
    return tale;
}

static void add_stray(const teller_t *teller, const tale_t *tale, finding_t *finding)
{
    const stray_t *stray = tale->stray;
    pool_t *pool = teller->page.pool;
    awaited_t sent = {.peers = pool_format(pool, "%u", stray->receiver),
                      .communicator = story_context_name(teller, stray->context),
                      .has_tag = stray->tag >= 0,
                      .tag = stray->tag};
    const char *tag = stray->tag >= 0 ? pool_format(pool, "tag %d", stray->tag) : "other tags";
    sent.phrase = pool_format(pool, "never matched: to rank %u, %s, on %s", stray->receiver, tag,
                              sent.communicator);
    finding->message = pool_format(
        pool, "%s. Rank %u has sent %s to rank %u with %s on %s, which no receive matches",
        finding->message, stray->sender,
        page_counted(&teller->page, stray->count - stray->claimed, "message"), stray->receiver, tag,
        sent.communicator);
    if (stray->send.call != NULL)
        story_relate(finding, 0, stray->sender, stray->send, sent);
}

static void add_finding(const teller_t *teller, tale_t *tale, uint64_t count, findings_t *findings)
{
    finding_t finding = {.blame = STRATA_BLAME_APPLICATION,
                         .message = pool_take(teller->page.pool, tale->text),
                         .call = tale->site.call,
                         .where = tale->site.where,
                         .count = count > 1 ? count : 0};
    if (count > 1)
        finding.message =
            pool_format(teller->page.pool, "%s; the same holds in %s", finding.message,
                        page_counted(&teller->page, count - 1, "more case"));
    finding_t *added = story_add(teller, findings, finding, &tale->named, &tale->causes);
    const part_t *part = &teller->web->parts[tale->rank];
    if (part->need != NULL && part->stand->site.where != part->need->want->site.where)
        story_relate(added, 0, tale->rank, part->stand->site, (awaited_t){0});
    if (tale->stray != NULL)
        add_stray(teller, tale, added);
}

typedef struct repeated {
    tale_t tale;
    uint64_t count;
} repeated_t;

/* Knots at one place are one fault, such as that of each pair of neighbours. */
void story_of_knots(const teller_t *teller, findings_t *findings)
{
    map_t knots = web_knots(teller->web), tales = {0};
    /* Most tales of a job with many knots are dropped, and their words with them. */
    pool_t scratch = {0};
    teller_t quick = *teller;
    if (knots.count > MOST_TALES)
        quick = (teller_t){.web = teller->web, .page = {.pool = &scratch}};
    for (size_t i = 0; i < knots.count; i++) {
        knot_t *knot = map_at(&knots, i);
        tale_t tale = tell(&quick, knot);
        pool_free(&scratch);
        repeated_t *known = map_get(&tales, &tale.site, sizeof(tale.site), sizeof(*known), NULL);
        if (known->count++ == 0) {
            known->tale = tale;
        } else {
            ranks_pile_all(&known->tale.named, &tale.named);
            ranks_pile_all(&known->tale.causes, &tale.causes);
            ranks_free(&tale.named);
            ranks_free(&tale.causes);
            free(tale.text);
        }
        ranks_free(&knot->ranks);
        ranks_free(&knot->done);
    }
    for (size_t i = 0; i < tales.count; i++) {
        repeated_t *known = map_at(&tales, i);
        ranks_sort(&known->tale.named);
        ranks_sort(&known->tale.causes);
        if (i < MOST_TALES)
            add_finding(teller, &known->tale, known->count, findings);
        else
            free(known->tale.text);
        ranks_free(&known->tale.named);
        ranks_free(&known->tale.causes);
    }
    map_free(&tales);
    map_free(&knots);
}
