/* Sums up the terms of many ranks, and judges them. None of it needs the lock. */
#ifndef CHECK_MATCH_VERDICT_H
#define CHECK_MATCH_VERDICT_H

#include "match_terms.h"

#pragma GCC visibility push(hidden)

enum {
    MOST_PARTIES = 48
};

/* Adjacent ranks with equal terms. */
typedef struct party {
    terms_t terms;
    int32_t first, last; /* positions */
    int64_t weight;      /* its ranks, and equal ones for which there was no room */
} party_t;

/* A note: only the parties that it has are sent. */
typedef struct summary {
    uint64_t meeting;
    uint64_t balance;
    int32_t count;
    uint8_t whole;    /* it covers the sender's part of the tree, and comes from below */
    uint8_t reported; /* some rank has made a finding of this call */
    uint16_t unused;
    party_t parties[MOST_PARTIES];
} summary_t;

static inline size_t summary_size(const summary_t *summary)
{
    return offsetof(summary_t, parties) + (size_t)summary->count * sizeof(party_t);
}

void summary_add(summary_t *summary, const party_t *party);

/* The first aspect in which the parties differ, or ASPECTS. */
aspect_t summary_dispute(const summary_t *summary);

/* Names the minority. Returns whether that was an error. */
bool report_dispute(const summary_t *summary, aspect_t aspect, const strata_comm_t *comm,
                    const char *object);

likeness_t share_likeness(const share_t *sent, const share_t *room);

/* Returns their likeness. */
likeness_t report_unlike_shares(const share_t *sent, const share_t *room, strata_related_t sender,
                                strata_related_t receiver);

#pragma GCC visibility pop

#endif
