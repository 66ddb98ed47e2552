/* Finds the majority among the terms of a collective, and words the findings. */
#include "match_verdict.h"

#include <stdio.h>
#include <string.h>

enum {
    KEPT_FOR_NOVEL = 8, /* parties */
    MOST_NAMED = 256,   /* ranks of each side */
    TEXT = 2 * DIGEST_TEXT,
};

static bool have_equal_arguments(const terms_t *a, const terms_t *b)
{
    return memcmp(&a->bytes, &b->bytes, sizeof(*a) - offsetof(terms_t, bytes)) == 0;
}

void summary_add(summary_t *summary, const party_t *party)
{
    party_t *end = summary->parties + summary->count;
    if (summary->count > 0 && end[-1].last + 1 == party->first &&
        memcmp(&end[-1].terms, &party->terms, sizeof(terms_t)) == 0) {
        end[-1].last = party->last;
        end[-1].weight += party->weight;
        return;
    }
    if (summary->count >= MOST_PARTIES - KEPT_FOR_NOVEL) {
        for (party_t *equal = summary->parties; equal < end; equal++) {
            if (have_equal_arguments(&equal->terms, &party->terms)) {
                equal->weight += party->weight;
                return;
            }
        }
    }
    if (summary->count < MOST_PARTIES)
        summary->parties[summary->count++] = *party;
}

static bool states(const party_t *party, aspect_t aspect)
{
    return party->terms.stated & 1U << aspect;
}

static int64_t value_of(const terms_t *terms, aspect_t aspect)
{
    const int64_t values[ASPECTS] = {terms->family,  terms->root,         terms->op,
                                     terms->bytes,   terms->digest.exact, terms->detail,
                                     terms->in_place};
    return values[aspect];
}

static likeness_t likeness_of(const party_t *a, const party_t *b, aspect_t aspect)
{
    if (!states(a, aspect) || !states(b, aspect) ||
        value_of(&a->terms, aspect) == value_of(&b->terms, aspect))
        return LIKENESS_SAME;
    return aspect == ASPECT_TYPES ? digest_compare(&a->terms.digest, &b->terms.digest)
                                  : LIKENESS_NONE;
}

aspect_t summary_dispute(const summary_t *summary)
{
    const party_t *end = summary->parties + summary->count;
    aspect_t first = ASPECTS;
    for (const party_t *a = summary->parties; a < end; a++) {
        /* Parties that differ only in their line are the usual case. */
        if (a > summary->parties && have_equal_arguments(&a->terms, &summary->parties[0].terms))
            continue;
        for (const party_t *b = a + 1; b < end; b++)
            for (aspect_t aspect = 0; aspect < first; aspect++)
                if (likeness_of(a, b, aspect) != LIKENESS_SAME)
                    first = aspect;
    }
    return first;
}

static bool sides_with(const party_t *party, const party_t *other, aspect_t aspect)
{
    return states(party, aspect) &&
           value_of(&party->terms, aspect) == value_of(&other->terms, aspect);
}

/* The ranks that have the party's value; 0 if nobody opposes it. */
static int64_t support_for(const summary_t *summary, const party_t *party, aspect_t aspect)
{
    int64_t support = 0;
    bool opposed = false;
    for (const party_t *other = summary->parties; other < summary->parties + summary->count;
         other++) {
        support += sides_with(other, party, aspect) ? other->weight : 0;
        opposed |= likeness_of(party, other, aspect) != LIKENESS_SAME;
    }
    return opposed ? support : 0;
}

typedef struct dispute {
    const party_t *majority, *dissenter; /* the first of each side */
    int64_t for_it, against;
    likeness_t worst;
    bool tied;
} dispute_t;

static dispute_t weigh(const summary_t *summary, aspect_t aspect)
{
    const party_t *end = summary->parties + summary->count;
    dispute_t dispute = {.majority = summary->parties, .dissenter = summary->parties};
    for (const party_t *party = summary->parties; party < end; party++) {
        int64_t support = support_for(summary, party, aspect);
        if (support > dispute.for_it) {
            dispute.majority = party;
            dispute.for_it = support;
        }
    }
    for (const party_t *party = summary->parties; party < end; party++) {
        likeness_t likeness = likeness_of(dispute.majority, party, aspect);
        if (likeness == LIKENESS_SAME)
            continue;
        dispute.against += party->weight;
        dispute.tied |= support_for(summary, party, aspect) == dispute.for_it;
        if (likeness > dispute.worst) {
            dispute.worst = likeness;
            dispute.dissenter = party;
        }
    }
    return dispute;
}

static const char *name_of(const party_t *party)
{
    return match_function(party->terms.function)->name;
}

static size_t list_ranks(const party_t *party, const strata_comm_t *comm, strata_related_t *calls,
                         size_t count, size_t limit)
{
    for (int position = party->first; position <= party->last && count < limit; position++)
        calls[count++] = (strata_related_t){roster_world_rank(comm, position), name_of(party),
                                            party->terms.where};
    return count;
}

static int root_as_passed(const strata_comm_t *comm, int position)
{
    int first = roster_leads(comm) ? comm->size : comm->peers->size;
    return position < first ? position : position - first;
}

/* Such as "rank 2 and 1 more pass root 1". */
static void write_side(char *text, const party_t *party, int64_t ranks, aspect_t aspect,
                       const strata_comm_t *comm)
{
    const terms_t *terms = &party->terms;
    char more[32] = "", value[DIGEST_TEXT];
    if (ranks > 1)
        snprintf(more, sizeof(more), " and %lld more", (long long)ranks - 1);
    if (aspect == ASPECT_FUNCTION || aspect == ASPECT_OPERATOR)
        snprintf(value, sizeof(value), "%s",
                 aspect == ASPECT_FUNCTION ? name_of(party) : terms_operator_name(terms->op));
    else if (aspect == ASPECT_ROOT && comm->inter)
        snprintf(value, sizeof(value), "root %d (world rank %d)", root_as_passed(comm, terms->root),
                 roster_world_rank(comm, terms->root));
    else if (aspect == ASPECT_ROOT)
        snprintf(value, sizeof(value), "root %d", terms->root);
    else if (aspect == ASPECT_IN_PLACE)
        snprintf(value, sizeof(value), terms->in_place ? "MPI_IN_PLACE" : "a send buffer");
    else if (aspect == ASPECT_DETAIL)
        snprintf(value, sizeof(value), "values of %s own", ranks > 1 ? "their" : "its");
    else
        digest_text(&terms->digest, terms->bytes, value);
    const char *verb = aspect == ASPECT_FUNCTION ? "call" : "give";
    snprintf(text, TEXT, "rank %d%s %s%s %s", roster_world_rank(comm, party->first), more, verb,
             ranks > 1 ? "" : "s", value);
}

bool report_dispute(const summary_t *summary, aspect_t aspect, const strata_comm_t *comm,
                    const char *object)
{
    static const char *const rules[] = {"order",     "root",      "operator", "count",
                                        "signature", "arguments", "in-place"};
    static const char *const subjects[] = {NULL,    "root", "operator",           "amount of data",
                                           "types", NULL,   "use of MPI_IN_PLACE"};
    const party_t *end = summary->parties + summary->count;
    dispute_t dispute = weigh(summary, aspect);
    strata_related_t calls[2 * MOST_NAMED];
    size_t count = list_ranks(dispute.dissenter, comm, calls, 0, MOST_NAMED);
    for (const party_t *party = summary->parties; party < end; party++)
        if (party != dispute.dissenter &&
            likeness_of(dispute.majority, party, aspect) != LIKENESS_SAME)
            count = list_ranks(party, comm, calls, count, MOST_NAMED);
    size_t minority = count;
    for (const party_t *party = summary->parties; party < end; party++)
        if (sides_with(party, dispute.majority, aspect))
            count = list_ranks(party, comm, calls, count, minority + MOST_NAMED);

    char few[TEXT], many[TEXT];
    int64_t alike = support_for(summary, dispute.dissenter, aspect);
    write_side(few, dispute.dissenter, alike, aspect, comm);
    write_side(many, dispute.majority, dispute.for_it, aspect, comm);
    const charge_t charge = {"collective-mismatch",
                             rules[aspect],
                             aspect == ASPECT_IN_PLACE ? STRATA_WARNING
                                                       : likeness_severity(dispute.worst),
                             calls,
                             count,
                             dispute.tied ? count : minority,
                             {{"comm_size", NULL, roster_size(comm)}}};
    const strata_signature_t *function = match_function(dispute.majority->terms.function);
    const char *others = dispute.against > alike ? "; other ranks differ too" : "";
    if (aspect == ASPECT_FUNCTION)
        match_report(&charge, "the ranks of a %s make different collective calls: %s where %s%s",
                     object, few, many, others);
    else
        match_report(&charge, "the ranks disagree on the %s of %s: %s, but %s%s%s",
                     subjects[aspect] != NULL ? subjects[aspect] : terms_detail_name(function),
                     function->name, few, many, others, likeness_remark(dispute.worst));
    return charge.severity == STRATA_ERROR;
}

likeness_t share_likeness(const share_t *sent, const share_t *room)
{
    if (!sent->valid || !room->valid)
        return LIKENESS_SAME;
    return sent->bytes != room->bytes ? LIKENESS_NONE
                                      : digest_compare(&sent->digest, &room->digest);
}

/* Nothing shows which end of the pair is wrong, so both are named. */
likeness_t report_unlike_shares(const share_t *sent, const share_t *room, strata_related_t sender,
                                strata_related_t receiver)
{
    char theirs[DIGEST_TEXT], ours[DIGEST_TEXT], whom[32] = "itself", who[32] = "it";
    likeness_t likeness = share_likeness(sent, room);
    const strata_related_t calls[] = {receiver, sender};
    if (sender.rank != receiver.rank) {
        snprintf(whom, sizeof(whom), "rank %d", receiver.rank);
        snprintf(who, sizeof(who), "rank %d", receiver.rank);
    }
    const charge_t charge = {"collective-mismatch",
                             sent->bytes != room->bytes ? "count" : "signature",
                             likeness_severity(likeness),
                             calls,
                             2,
                             2,
                             {{"sender", NULL, sender.rank},
                              {"receiver", NULL, receiver.rank},
                              {"sent", digest_text(&sent->digest, sent->bytes, theirs), 0},
                              {"expected", digest_text(&room->digest, room->bytes, ours), 0}}};
    match_report(&charge, "in %s, rank %d sends %s to %s, but %s expects %s%s", receiver.call,
                 sender.rank, theirs, whom, who, ours, likeness_remark(likeness));
    return likeness;
}
