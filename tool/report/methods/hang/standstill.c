/* Names the ranks that a job waits for, where no deadlock is proven. */
#include "tool/report/methods/hang/story.h"

#include "tool/report/base/heap.h"

static const char *for_how_long(const teller_t *teller, const actor_t *actor)
{
    if (teller->summary == NULL)
        return "";
    return pool_format(teller->page.pool, " for %s",
                       page_time(&teller->page, (double)actor->idle_ms * 1e6));
}

static const char *verb(const teller_t *teller, const ranks_t *ranks)
{
    bool several = ranks_size(ranks) > 1;
    if (teller->summary == NULL)
        return several ? "were" : "was";
    return several ? "have been" : "has been";
}

static void add_latest_call(finding_t *finding, const part_t *part, uint32_t rank)
{
    const stand_t *stand = part->stand;
    if (stand == NULL || stand->site.call == NULL)
        return;
    const char *phrase = stand->stance == WAITS_OUTSIDE   ? "its last call that could wait"
                         : stand->stance == WAITS_POLLING ? "which it keeps calling"
                                                          : "which it is in";
    story_relate(finding, SIZE_MAX, rank, stand->site, (awaited_t){.phrase = phrase});
    /* Without a stack, this is the nearest place that is known. */
    if (finding->where == NULL)
        finding->where = stand->site.where;
}

static void tell_computing(const teller_t *teller, const ranks_t *suspects, findings_t *findings)
{
    const char *reason;
    ranks_t named = story_least(teller, suspects, &reason);
    uint32_t rank = ranks_first(&named);
    const part_t *part = &teller->web->parts[rank];
    spot_t spot = part->actor->pose->spot != NULL ? *part->actor->pose->spot : (spot_t){0};

    char *text = heap_format("%s %s %s", ranks_phrase(&named, teller->page.pool),
                             verb(teller, &named), spot.asleep ? "blocked" : "computing");
    if (spot.callee != NULL && !spot.in_mpi)
        heap_append(&text, " in %s()%s", spot.callee, spot.where != NULL ? ", called" : "");
    if (spot.where != NULL && spot.where->function != NULL)
        heap_append(&text, " %s %s()", spot.callee != NULL && !spot.in_mpi ? "from" : "in",
                    spot.where->function);
    heap_append(&text, "%s", for_how_long(teller, part->actor));
    if (reason != NULL && ranks_size(&named) < ranks_size(suspects))
        heap_append(&text, " (of %s, which are outside MPI, %s)",
                    ranks_phrase(suspects, teller->page.pool), reason);
    finding_t finding = {.blame = STRATA_BLAME_APPLICATION,
                         .message = pool_take(teller->page.pool, text),
                         .where = spot.where};
    add_latest_call(story_add(teller, findings, finding, &named, &named), part, rank);
    ranks_free(&named);
}

static void tell_unheard(const teller_t *teller, const ranks_t *ranks, const char *what,
                         findings_t *findings)
{
    finding_t finding = {.where = story_site(teller->web, ranks_first(ranks)).where,
                         .message = pool_format(teller->page.pool, "%s %s %s",
                                                ranks_phrase(ranks, teller->page.pool),
                                                ranks_size(ranks) > 1 ? "have" : "has", what)};
    story_add(teller, findings, finding, ranks, ranks);
}

/* The library has all that it needs, as far as the calls show. */
static void tell_inside(const teller_t *teller, const ranks_t *suspects, findings_t *findings)
{
    ranks_t named = story_least(teller, suspects, NULL);
    uint32_t rank = ranks_first(&named);
    const part_t *part = &teller->web->parts[rank];
    call_site_t site = story_site(teller->web, rank);
    const spot_t *spot = part->actor->pose->spot;
    const char *call = part->stand != NULL ? part->stand->site.call
                       : spot != NULL      ? spot->callee
                                           : NULL;
    char *text =
        heap_format("%s %s in %s%s", ranks_phrase(&named, teller->page.pool), verb(teller, &named),
                    call != NULL ? call : "MPI", for_how_long(teller, part->actor));
    const need_t *met = part->role == ROLE_INSIDE ? part->need : NULL;
    if (met != NULL && met->want->kind >= WAITS_COLLECTIVE)
        heap_append(&text, ", though all members have called it: their arguments may differ");
    else if (met != NULL && met->want->kind != WAITS_UNKNOWN && met->peer != WAITS_NONE)
        heap_append(&text, ", though the message has both its send and its receive");
    finding_t finding = {
        .message = pool_take(teller->page.pool, text), .call = site.call, .where = site.where};
    story_add(teller, findings, finding, &named, &named);
    ranks_free(&named);
}

/* Those that `weak` edges alone lead to count only if no others do. */
static ranks_t awaited_with(const web_t *web, role_t role)
{
    ranks_t strongly = {0}, weakly = {0};
    for (uint32_t rank = 0; rank < web->size; rank++) {
        gate_walk_t walk = gates_entering(&web->gates, rank);
        for (const gate_edge_t *edge;
             web->parts[rank].role == role && (edge = gates_next(&walk)) != NULL;)
            ranks_add(edge->weak ? &weakly : &strongly, rank);
    }
    ranks_free(strongly.count > 0 ? &weakly : &strongly);
    return strongly.count > 0 ? strongly : weakly;
}

/* A receive that is matched and does not end says more than the send that it matches. */
static ranks_t inside_suspects(const web_t *web)
{
    ranks_t receivers = {0};
    for (uint32_t rank = 0; rank < web->size; rank++)
        if (web->parts[rank].role == ROLE_INSIDE && web->parts[rank].need != NULL &&
            web->parts[rank].need->want->kind == WAITS_RECEIVE)
            ranks_add(&receivers, rank);
    return receivers.count > 0 ? receivers : web_ranks(web, ROLE_INSIDE);
}

void story_of_standstill(const teller_t *teller, findings_t *findings)
{
    enum {
        SILENT,
        AWAITED,
        MISSING,
        UNPLACED,
        COMPUTING,
        INSIDE,
        STARTING,
        WAITING,
        DONE,
        KINDS
    };
    const web_t *web = teller->web;
    ranks_t suspects[KINDS] = {web_ranks(web, ROLE_SILENT),
                               awaited_with(web, ROLE_COMPUTING),
                               awaited_with(web, ROLE_MISSING),
                               teller->summary != NULL ? awaited_with(web, ROLE_MOVING)
                                                       : (ranks_t){0},
                               web_ranks(web, ROLE_COMPUTING),
                               inside_suspects(web),
                               web_ranks(web, ROLE_STARTING),
                               web_ranks(web, ROLE_WAITING),
                               web_ranks(web, ROLE_DONE)};
    size_t kind = 0, before = findings->count;
    /* Of a past standstill, those that moved on before they could save it are missing. */
    bool partial = teller->summary == NULL && suspects[MISSING].count > 0;
    while (kind < KINDS && suspects[kind].count == 0)
        kind++;
    if (kind > MISSING && web_has_knot(web))
        story_of_knots(teller, findings);

    if (findings->count > before || (partial && kind >= MISSING))
        kind = KINDS;
    if (kind == SILENT)
        tell_unheard(teller, &suspects[kind], "fallen silent: stopped, frozen or killed", findings);
    else if (kind == MISSING)
        tell_unheard(teller, &suspects[kind],
                     "left no record: it may not have reached MPI_Init, or its node is lost",
                     findings);
    else if (kind == UNPLACED)
        tell_unheard(teller, &suspects[kind], "left no record since the job came to a stand",
                     findings);
    else if (kind == AWAITED || kind == COMPUTING)
        tell_computing(teller, &suspects[kind], findings);
    else if (kind != KINDS)
        tell_inside(teller, &suspects[kind], findings);
    for (size_t i = 0; i < KINDS; i++)
        ranks_free(&suspects[i]);
}
