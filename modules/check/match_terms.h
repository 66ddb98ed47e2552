/* What a rank asks of a collective, in a form that all ranks can compare.
 *
 * A rank's position is its rank, or in an intercommunicator its place in both groups, of which the
 * one with the lower leader comes first. None of this needs the lock. */
#ifndef CHECK_MATCH_TERMS_H
#define CHECK_MATCH_TERMS_H

#include "match_signature.h"

#pragma GCC visibility push(hidden)

/* In the order in which they are compared. */
typedef enum aspect {
    ASPECT_FUNCTION,
    ASPECT_ROOT,
    ASPECT_OPERATOR,
    ASPECT_AMOUNT,
    ASPECT_TYPES,
    ASPECT_DETAIL, /* other arguments that must be equal */
    ASPECT_IN_PLACE,
    ASPECTS,
} aspect_t;

/* It has no padding. */
typedef struct terms {
    strata_shared_location_t where;
    MPI_Count bytes; /* for or from each peer */
    digest_t digest;
    uint32_t detail;
    int32_t root; /* a position */
    uint16_t function, family;
    uint8_t op, in_place;
    uint16_t stated; /* a bit for each aspect that counts on this rank, and is valid */
} terms_t;

/* What a rank sends to one other, or receives from it. */
typedef struct share {
    int32_t peer; /* a position */
    uint8_t receives, valid;
    uint16_t compared;
    MPI_Count bytes;
    digest_t digest;
} share_t;

typedef struct intent {
    terms_t terms;

    /* If each pair of ranks has terms of its own. The balances of all ranks add up to 0 if they
     * all match. Sends come first. The caller frees `shares`. */
    share_t *shares;
    int share_count;
    uint64_t balance;

    bool synchronizes; /* no library can finish it before all ranks have come */
} intent_t;

static inline int roster_size(const strata_comm_t *comm)
{
    return comm->size + (comm->inter ? comm->peers->size : 0);
}

static inline bool roster_leads(const strata_comm_t *comm)
{
    return !comm->inter ||
           strata_members_world_rank(comm->local, 0) < strata_members_world_rank(comm->peers, 0);
}

static inline int roster_own(const strata_comm_t *comm)
{
    return comm->rank + (roster_leads(comm) ? 0 : comm->peers->size);
}

static inline int roster_peer(const strata_comm_t *comm, int peer)
{
    return peer + (comm->inter && roster_leads(comm) ? comm->size : 0);
}

static inline int roster_world_rank(const strata_comm_t *comm, int position)
{
    const strata_members_t *first = roster_leads(comm) ? comm->local : comm->peers;
    if (position < first->size)
        return strata_members_world_rank(first, position);
    return strata_members_world_rank(first == comm->local ? comm->peers : comm->local,
                                     position - first->size);
}

/* Once for each collective function, in `open`. Variants that match each other are one family. */
void terms_learn(const strata_signature_t *function);

/* For a call that has no arguments to compare. */
intent_t intent_plain(place_t place);

/* Safe whatever the handles are. It reports a call that contradicts itself. */
intent_t intent_of(strata_call_t *call, place_t place, const strata_comm_t *comm);

const char *terms_operator_name(uint8_t op);

/* What ASPECT_DETAIL stands for in this function. */
const char *terms_detail_name(const strata_signature_t *function);

#pragma GCC visibility pop

#endif
