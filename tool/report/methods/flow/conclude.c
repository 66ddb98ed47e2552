/* Completes the module's findings from their dossiers, which may have grown since. */
#include "tool/report/base/heap.h"
#include "tool/report/methods/flow/flow.h"

#include <string.h>

static void add_fact(finding_t *finding, fact_t fact)
{
    HEAP_PUSH(finding->facts, finding->fact_count) = fact;
}

/* A copy that proved wrong on any rank beats an inference. */
static void add_suspect(const flow_state_t *state, flow_dossier_t *dossier)
{
    const flow_suspect_t *suspect =
        map_find(&state->suspects, &dossier->cause, sizeof(dossier->cause));
    if (dossier->cause == 0 || suspect == NULL || strcmp(dossier->basis, "comparison") == 0)
        return;
    dossier->hops = heap_resize(dossier->hops, (dossier->hop_count + 1) * sizeof(flow_hop_t));
    memmove(dossier->hops + 1, dossier->hops, dossier->hop_count++ * sizeof(flow_hop_t));
    dossier->hops[0] = suspect->hop;
    dossier->hops[0].offset = (int64_t)dossier->offset;
    dossier->bad = 1;
    dossier->basis = "comparison";
    dossier->damage = suspect->hop.damage;
}

static void name_hops(flow_dossier_t *dossier, conclusion_t *conclusion)
{
    for (size_t i = 0; i < dossier->hop_count; i++) {
        flow_hop_t *hop = &dossier->hops[i];
        hop->place = shared_any_place(&conclusion->summary->events.shared, hop->site,
                                      pool_text(conclusion->study->pool, ""));
        const char *binary = hop->place == NULL           ? NULL
                             : hop->place->object != NULL ? hop->place->object
                                                          : hop->place->file;
        hop->function = hop->place != NULL && hop->place->function != NULL ? hop->place->function
                                                                           : hop->primitive;
        hop->library = binary != NULL ? basename(binary) : "an unknown library";
    }
}

const flow_hop_t *flow_other_end(const flow_dossier_t *dossier)
{
    if (dossier->bad == 0 || strcmp(dossier->basis, "elimination") != 0)
        return NULL;
    const flow_hop_t *bad = &dossier->hops[dossier->bad - 1];
    const flow_hop_t *other = NULL;
    if (strcmp(bad->from.space, "socket") == 0 && dossier->bad > 1)
        other = bad - 1;
    else if (strcmp(bad->to.space, "socket") == 0 && dossier->bad < dossier->hop_count)
        other = bad + 1;
    return other != NULL && !other->compared ? other : NULL;
}

const flow_hop_t *flow_last_good_hop(const flow_dossier_t *dossier)
{
    if (dossier->bad > 0) {
        const flow_hop_t *bad = &dossier->hops[dossier->bad - 1], *other = flow_other_end(dossier);
        const flow_hop_t *first = other != NULL && other < bad ? other : bad;
        return first > dossier->hops ? first - 1 : NULL;
    }
    return dossier->basis[0] != '\0' && dossier->hop_count > 0
               ? &dossier->hops[dossier->hop_count - 1]
               : NULL;
}

static const char *why_bad(const char *basis)
{
    static const char *const reasons[][2] = {
        {"comparison", "whose target differed from its source"},
        {"bounds", "which wrote outside the receive type"},
        {"gap", "next to which no movement went on"},
        {"place", "where the two ranks used different places for the same bytes"},
        {"change", "around which the bytes changed"},
        {"elimination", "by elimination: no copy that could be compared was wrong"}};
    for (size_t i = 0; i < sizeof(reasons) / sizeof(*reasons); i++)
        if (strcmp(reasons[i][0], basis) == 0)
            return reasons[i][1];
    return basis;
}

static const char *hops_phrase(const flow_dossier_t *dossier, pool_t *pool)
{
    const flow_hop_t *good = flow_last_good_hop(dossier);
    char *text = heap_format("%s", "");
    if (good != NULL)
        heap_append(&text, "; the last good hop is %s on rank %u", flow_hop_phrase(good, pool),
                    good->rank);
    if (dossier->bad > 0 && dossier->hops != NULL) {
        const flow_hop_t *bad = &dossier->hops[dossier->bad - 1];
        heap_append(&text, "; the first bad hop is %s on rank %u, %s", flow_hop_phrase(bad, pool),
                    bad->rank, why_bad(dossier->basis));
        const flow_hop_t *other = flow_other_end(dossier);
        if (other != NULL)
            heap_append(&text, " (or the other end of that connection, %s on rank %u)",
                        flow_hop_phrase(other, pool), other->rank);
    } else if (good == NULL) {
        heap_append(&text, "; %s",
                    dossier->hop_count > 0 ? "every traced movement did as it was told"
                                           : "their way was not traced");
    }
    return pool_take(pool, text);
}

/* The send of a message that lost its header is known only from the dossier. */
static void place_calls(flow_dossier_t *dossier, finding_t *finding, conclusion_t *conclusion)
{
    pool_t *pool = conclusion->study->pool;
    dossier->receive_place = finding->where;
    if (finding->related_count == 0)
        return;
    related_t *send = finding->related;
    json_t *recipe = flow_recipe(dossier);
    const char *call = json_string_value(json_object_get(json_object_get(recipe, "send"), "call"));
    if (send->call == NULL && call != NULL) {
        send->call = pool_text(pool, call);
        send->where =
            shared_place(&conclusion->summary->events.shared, dossier->send_site, send->call);
    }
    dossier->send_place = send->where;
    json_decref(recipe);
}

static void explain(flow_state_t *state, flow_dossier_t *dossier, finding_t *finding,
                    conclusion_t *conclusion)
{
    pool_t *pool = conclusion->study->pool;
    bool by_library = finding->blame == STRATA_BLAME_LIBRARY;
    state->reproducible |= by_library;
    if (by_library) {
        add_suspect(state, dossier);
    } else {
        dossier->bad = 0;
        dossier->basis = "";
        dossier->damage = dossier->damage[0] != '\0' ? "altered" : "";
    }
    /* A reduction whose copies were all right: the fault is in the arithmetic. */
    if (dossier->damage[0] == '\0')
        return;
    name_hops(dossier, conclusion);
    place_calls(dossier, finding, conclusion);
    finding->kind = pool_text(pool, "broken-flow");
    finding->message =
        pool_format(pool, "%s; %s%s", finding->message, flow_damage_phrase(dossier, pool),
                    by_library ? hops_phrase(dossier, pool) : "");
    add_fact(finding, (fact_t){"offset", NULL, (int64_t)dossier->offset});
    add_fact(finding, (fact_t){"length", NULL, (int64_t)dossier->length});
    add_fact(finding, (fact_t){"damage", dossier->damage, 0});
    if (dossier->shift != 0 && strcmp(dossier->damage, "misplaced") == 0)
        add_fact(finding, (fact_t){"shift", NULL, dossier->shift});
    for (size_t i = 0; i < state->shown_count; i++)
        if (state->shown[i] == dossier)
            return;
    HEAP_PUSH(state->shown, state->shown_count) = dossier;
}

void flow_conclude(void *state, conclusion_t *conclusion)
{
    for (size_t i = 0; i < conclusion->findings->count; i++) {
        finding_t *finding = &conclusion->findings->items[i];
        flow_dossier_t *dossier = (flow_dossier_t *)flow_dossier_of(state, finding);
        if (dossier != NULL)
            explain(state, dossier, finding, conclusion);
    }
}
