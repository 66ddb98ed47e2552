/* Reads a collective's terms from its arguments, before the library has judged them. */
#include "match_terms.h"

#include "match_verdict.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_FAMILIES = 512,
    MOST_FUNCTIONS = 4096,
    FAMILY_END = 1, /* no more collectives will come */
    NAME = 64,
};

#define OPERATOR(op)                                                                               \
    {                                                                                              \
        op, #op                                                                                    \
    }

static const struct {
    MPI_Op handle;
    const char *name;
} operators[] = {OPERATOR(MPI_MAX),     OPERATOR(MPI_MIN),    OPERATOR(MPI_SUM),
                 OPERATOR(MPI_PROD),    OPERATOR(MPI_LAND),   OPERATOR(MPI_BAND),
                 OPERATOR(MPI_LOR),     OPERATOR(MPI_BOR),    OPERATOR(MPI_LXOR),
                 OPERATOR(MPI_BXOR),    OPERATOR(MPI_MINLOC), OPERATOR(MPI_MAXLOC),
                 OPERATOR(MPI_REPLACE), OPERATOR(MPI_NO_OP)};

enum {
    OPERATORS = sizeof(operators) / sizeof(*operators)
};

static uint16_t families[MOST_FUNCTIONS]; /* by the function's number */

static void cut_suffix(char *name, const char *suffix)
{
    size_t length = strlen(name), cut = strlen(suffix);
    if (length > cut && strcmp(name + length - cut, suffix) == 0)
        name[length - cut] = '\0';
}

void terms_learn(const strata_signature_t *function)
{
    static char names[MOST_FAMILIES][NAME] = {[FAMILY_END] = "Finalize"};
    char name[NAME] = "";
    strncat(name, strchr(function->name, '_') + 1, NAME - 1);
    cut_suffix(name, "_c");
    cut_suffix(name, "_with_info");
    uint16_t family = FAMILY_END;
    if (strcmp(name, "Comm_free") != 0 && strcmp(name, "Comm_disconnect") != 0)
        while (family < MOST_FAMILIES - 1 && names[family][0] != '\0' &&
               strcmp(names[family], name) != 0)
            family++;
    if (family != FAMILY_END)
        memcpy(names[family], name, NAME);
    families[match_number(function)] = family;
}

const char *terms_operator_name(uint8_t op)
{
    return op < OPERATORS ? operators[op].name : "an operator of the program's";
}

static void state(terms_t *terms, aspect_t aspect)
{
    terms->stated |= (uint16_t)(1U << aspect);
}

intent_t intent_plain(place_t place)
{
    uint16_t number = match_number(place.function);
    return (intent_t){.terms = {.where = strata_location_share(place.site->location),
                                .function = number,
                                .family = families[number],
                                .stated = 1U << ASPECT_FUNCTION}};
}

/* One side of a call. */
typedef struct flank {
    const strata_buffer_t *buffer;
    bool has_counts, has_types; /* by the function, whatever was passed */
} flank_t;

typedef struct reading {
    place_t place;
    const strata_comm_t *comm;
    const strata_description_t *description;
    flank_t send, receive;
    bool root, member; /* on an intercommunicator, a rank may be neither */
    intent_t *intent;
} reading_t;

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
    state(terms, ASPECT_AMOUNT);
    state(terms, ASPECT_TYPES);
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
    state(terms, ASPECT_DETAIL);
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
    state(terms, ASPECT_IN_PLACE);
    if (comm->inter || reading->send.has_counts)
        state_pairs(reading, NULL, comm->peers->size, NULL, comm->peers->size);
    else if (sound && reading->receive.has_counts)
        state_vector(reading, reading->receive);
    else if (sound)
        state_data(terms, share_of(reading->receive, 0));
    reading->intent->synchronizes = terms->bytes > 0 && !reading->receive.has_counts;
}

static void read_data(const reading_t *reading)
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
        state(terms, ASPECT_IN_PLACE);
        reading->intent->synchronizes = terms->bytes > 0;
    }
}

/* Of a call that moves no data, the root is in the caller's own group. */
static void read_root(reading_t *reading, int root)
{
    const strata_comm_t *comm = reading->comm;
    bool valid = root >= 0 && root < comm->peers->size;
    reading->root = root == (comm->inter ? MPI_ROOT : comm->rank);
    reading->member = valid;
    if (!valid && !reading->root)
        return;
    reading->intent->terms.root = reading->root ? roster_own(comm) : roster_peer(comm, root);
    state(&reading->intent->terms, ASPECT_ROOT);
}

static void read_operator(const reading_t *reading)
{
    terms_t *terms = &reading->intent->terms;
    MPI_Op op = reading->description->op;
    if (op == MPI_OP_NULL || !(reading->root || reading->member))
        return;
    while (terms->op < OPERATORS && operators[terms->op].handle != op)
        terms->op++;
    state(terms, ASPECT_OPERATOR);
}

static bool is_named(const strata_signature_t *function, const char *name)
{
    return strcmp(strchr(function->name, '_') + 1, name) == 0;
}

const char *terms_detail_name(const strata_signature_t *function)
{
    if (function->kind != STRATA_KIND_OTHER)
        return "counts";
    return is_named(function, "File_open")       ? "access mode"
           : is_named(function, "File_set_size") ? "size"
                                                 : "dimensions";
}

static uint64_t hash_array(uint64_t hash, strata_argument_t array, int64_t count, bool logical)
{
    const int *items = STRATA_ARGUMENT_AS(const int *, array);
    for (int64_t i = 0; items != NULL && i < count; i++)
        hash = match_mix(hash, (uint64_t)(logical ? items[i] != 0 : items[i]));
    return hash;
}

static void read_other(reading_t *reading, const strata_argument_t *arguments)
{
    const strata_signature_t *function = reading->place.function;
    const strata_comm_t *comm = reading->comm;
    terms_t *terms = &reading->intent->terms;
    reading->intent->synchronizes =
        function->places[STRATA_ROLE_COMM] != 0 && strpbrk(function->parameters, "CWF") != NULL;
    if (is_named(function, "Intercomm_create") && !comm->inter)
        read_root(reading, (int)arguments[1]);
    if (is_named(function, "Cart_create"))
        terms->detail = (uint32_t)hash_array(hash_array(0, arguments[2], arguments[1], false),
                                             arguments[3], arguments[1], true);
    else if (is_named(function, "Cart_sub") && comm->topology == MPI_CART)
        terms->detail = (uint32_t)hash_array(0, arguments[1], comm->source_count / 2, true);
    else if (is_named(function, "File_open"))
        terms->detail = (uint32_t)arguments[2];
    else if (is_named(function, "File_set_size"))
        terms->detail = (uint32_t)match_mix(0, (uint64_t)arguments[1]);
    else
        return;
    state(terms, ASPECT_DETAIL);
}

intent_t intent_of(strata_call_t *call, place_t place, const strata_comm_t *comm)
{
    const strata_signature_t *function = call->function;
    const uint8_t *places = function->places;
    const strata_description_t *description = check.operations->describe(call);
    intent_t intent = intent_plain(place);
    reading_t reading = {place,
                         comm,
                         description,
                         {&description->send, places[STRATA_ROLE_SEND_COUNTS] != 0,
                          places[STRATA_ROLE_SEND_TYPES] != 0},
                         {&description->receive, places[STRATA_ROLE_RECEIVE_COUNTS] != 0,
                          places[STRATA_ROLE_RECEIVE_TYPES] != 0},
                         .member = true,
                         .intent = &intent};
    if (places[STRATA_ROLE_ROOT] != 0)
        read_root(&reading, description->root);
    if (places[STRATA_ROLE_OP] != 0)
        read_operator(&reading);
    if (function->kind >= STRATA_KIND_BCAST && function->kind <= STRATA_KIND_EXSCAN)
        read_data(&reading);
    else if (function->kind == STRATA_KIND_OTHER)
        read_other(&reading, call->arguments);
    intent.synchronizes = function->mode != STRATA_MODE_PERSISTENT &&
                          (intent.synchronizes || function->kind == STRATA_KIND_BARRIER);
    return intent;
}
