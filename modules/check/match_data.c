/* Reads what a collective sends and receives, and only the arguments that count on this rank. */
#include "match_data.h"

#include "match_verdict.h"

#include <stdlib.h>

static share_t measure(MPI_Count count, MPI_Datatype handle)
{
    const strata_type_t *type = count > 0 ? check.datatypes->find(handle) : NULL;
    share_t share = {.valid = count == 0 || type != NULL};
    if (type != NULL && __builtin_mul_overflow(count, type->size, &share.bytes))
        return (share_t){0};
    share.digest = digest_of(type, share.bytes);
    return share;
}

static share_t share_of(flank_t side, int block)
{
    const strata_buffer_t *buffer = side.buffer;
    if ((side.has_counts && buffer->counts.items == NULL) ||
        (side.has_types && buffer->types == NULL))
        return (share_t){0};
    return measure(strata_block_count(buffer, block), strata_block_type(buffer, block));
}

static bool is_in_place(flank_t side)
{
    return side.buffer->address == MPI_IN_PLACE;
}

static void state_data(terms_t *terms, share_t share)
{
    if (!share.valid)
        return;
    terms->bytes = share.bytes;
    terms->digest = share.digest;
    terms_state(terms, ASPECT_AMOUNT);
    terms_state(terms, ASPECT_TYPES);
}

/* The block that a rank sends to itself. If that is wrong, the other ranks need not hear of it. */
static bool agrees_with_itself(const reading_t *reading)
{
    const strata_comm_t *comm = reading->comm;
    if (is_in_place(reading->send) || is_in_place(reading->receive))
        return true;
    share_t sent = share_of(reading->send, comm->rank),
            room = share_of(reading->receive, comm->rank);
    const strata_related_t call = match_own_call(reading->place);
    return share_likeness(&sent, &room) == LIKENESS_SAME ||
           report_unlike_shares(&sent, &room, call, call) != LIKENESS_NONE;
}

/* For a vector that all ranks must give alike: its blocks as one, and how it is cut. The groups of
 * an intercommunicator may cut it differently. */
static void state_vector(const reading_t *reading, flank_t side)
{
    terms_t *terms = &reading->intent->terms;
    if (side.has_counts && side.buffer->counts.items == NULL)
        return;
    MPI_Count total = 0;
    for (int block = 0; block < reading->comm->size; block++) {
        MPI_Count count = strata_block_count(side.buffer, block);
        if (count < 0 || __builtin_add_overflow(total, count, &total))
            return;
    }
    share_t all = measure(total, side.buffer->type);
    state_data(terms, all);
    if (all.bytes == 0 || !side.has_counts || reading->comm->inter)
        return;
    uint64_t cuts = 0;
    for (int block = 0; block < reading->comm->size; block++)
        cuts =
            match_mix(cuts, (uint64_t)(all.bytes / total * strata_block_count(side.buffer, block)));
    terms->detail = (uint32_t)cuts;
    terms_state(terms, ASPECT_DETAIL);
}

static void add_share(const reading_t *reading, share_t share, int peer, bool receives)
{
    intent_t *intent = reading->intent;
    int own = roster_own(reading->comm);
    share.peer = roster_peer(reading->comm, peer);
    share.receives = receives;
    intent->shares[intent->share_count++] = share;
    if (share.bytes == 0)
        return;
    uint64_t pair = receives ? (uint64_t)share.peer << 32 | (uint32_t)own
                             : (uint64_t)own << 32 | (uint32_t)share.peer;
    uint64_t hash = match_mix(match_mix(pair, (uint64_t)share.bytes), share.digest.exact);
    intent->balance += receives ? -hash : hash;
}

/* The peers are the `count` in `list`, or without one all of them. A rank's own block of a plain
 * collective has been compared already. */
static void add_shares(const reading_t *reading, flank_t side, bool receives, const int *list,
                       int count)
{
    const strata_comm_t *comm = reading->comm;
    bool neighbors = reading->place.function->traits & STRATA_TRAIT_NEIGHBOR;
    for (int block = 0; block < count; block++) {
        int peer = list != NULL ? list[block] : block;
        if (peer >= 0 && peer < comm->peers->size &&
            (neighbors || comm->inter || peer != comm->rank))
            add_share(reading, share_of(side, block), peer, receives);
    }
}

static void state_pairs(const reading_t *reading, const int *to, int sends, const int *from,
                        int receives)
{
    reading->intent->shares = malloc(((size_t)sends + (size_t)receives + 1) * sizeof(share_t));
    if (reading->intent->shares == NULL)
        return;
    bool swaps =
        reading->place.function->kind == STRATA_KIND_ALLTOALL && is_in_place(reading->send);
    add_shares(reading, swaps ? reading->receive : reading->send, false, to, sends);
    add_shares(reading, reading->receive, true, from, receives);
}

static void read_rooted(const reading_t *reading, bool gathers)
{
    const strata_comm_t *comm = reading->comm;
    flank_t whole = gathers ? reading->receive : reading->send;
    flank_t part = gathers ? reading->send : reading->receive;
    const int *root = reading->root ? NULL : &reading->description->root;
    bool sound = !reading->root || comm->inter || agrees_with_itself(reading);
    if (!whole.has_counts) {
        if (sound && (reading->root || reading->member))
            state_data(&reading->intent->terms, share_of(reading->root ? whole : part, 0));
        return;
    }
    int at_root = reading->root ? comm->peers->size : 0,
        at_member = reading->member && !reading->root;
    state_pairs(reading, root, gathers ? at_member : at_root, root, gathers ? at_root : at_member);
}

static void read_exchange(const reading_t *reading)
{
    const strata_comm_t *comm = reading->comm;
    terms_t *terms = &reading->intent->terms;
    if (reading->place.function->traits & STRATA_TRAIT_NEIGHBOR) {
        state_pairs(reading, comm->destinations, comm->destination_count, comm->sources,
                    comm->source_count);
        return;
    }
    bool sound = comm->inter || agrees_with_itself(reading);
    terms->in_place = is_in_place(reading->send);
    terms_state(terms, ASPECT_IN_PLACE);
    if (comm->inter || reading->send.has_counts)
        state_pairs(reading, NULL, comm->peers->size, NULL, comm->peers->size);
    else if (sound && reading->receive.has_counts)
        state_vector(reading, reading->receive);
    else if (sound)
        state_data(terms, share_of(reading->receive, 0));
    reading->intent->synchronizes = terms->bytes > 0 && !reading->receive.has_counts;
}

void terms_read_data(const reading_t *reading)
{
    strata_kind_t kind = reading->place.function->kind;
    terms_t *terms = &reading->intent->terms;
    if (kind == STRATA_KIND_GATHER || kind == STRATA_KIND_SCATTER)
        read_rooted(reading, kind == STRATA_KIND_GATHER);
    else if (kind == STRATA_KIND_ALLGATHER || kind == STRATA_KIND_ALLTOALL)
        read_exchange(reading);
    else if (kind == STRATA_KIND_REDUCE_SCATTER)
        state_vector(reading, reading->send);
    else if (reading->root || reading->member)
        state_data(terms, share_of(reading->send, 0));
    if (kind == STRATA_KIND_ALLREDUCE) {
        terms->in_place = is_in_place(reading->send);
        terms_state(terms, ASPECT_IN_PLACE);
        reading->intent->synchronizes = terms->bytes > 0;
    }
}
