/* Checks the calls that move data: peers, roots, tags, and the buffers that count on this rank. */
#include "flight.h"
#include "window.h"

#include <inttypes.h>

/* One side of a call, and what the checks learn of it. */
typedef struct side {
    const strata_buffer_t *buffer;
    const char *name, *type_name, *count_name;
    int blocks;       /* 0 if the side is ignored here */
    MPI_Count count;  /* of each, unless the buffer has `counts` */
    const int *peers; /* of a neighbourhood's blocks, or NULL */
    const strata_type_t *type;
} side_t;

static bool is_collective(strata_kind_t kind)
{
    return kind >= STRATA_KIND_BCAST && kind <= STRATA_KIND_EXSCAN;
}

static bool envelope_check(const strata_call_t *call, const strata_comm_t *comm)
{
    const strata_signature_t *function = call->function;
    if (HAS(function, SEND_PEER)) {
        strata_argument_t peer = ROLE(call, SEND_PEER);
        if ((comm != NULL && peer != MPI_PROC_NULL &&
             !rank_check(call, "destination", peer, comm->peers->size)) ||
            !tag_check(call, (int)ROLE(call, SEND_TAG)))
            return false;
    }
    if (!HAS(function, RECEIVE_PEER))
        return true;
    strata_argument_t peer = ROLE(call, RECEIVE_PEER), tag = ROLE(call, RECEIVE_TAG);
    if (HAS(function, PARTITIONS) && (peer == MPI_ANY_SOURCE || tag == MPI_ANY_TAG))
        return refuse(call, "rank", "a partitioned receive takes no wildcard");
    return (comm == NULL || peer == MPI_PROC_NULL || peer == MPI_ANY_SOURCE ||
            rank_check(call, "source", peer, comm->peers->size)) &&
           (tag == MPI_ANY_TAG || tag_check(call, (int)tag));
}

static bool handles_check(const strata_call_t *call)
{
    const strata_signature_t *function = call->function;
    if (HAS(function, STATUS) && ROLE(call, STATUS) == 0)
        return refuse(call, "null-pointer", "the status is NULL, not MPI_STATUS_IGNORE");
    if (HAS(function, MESSAGE) && function->kind == STRATA_KIND_RECEIVE &&
        *STRATA_ARGUMENT_AS(const MPI_Message *, ROLE(call, MESSAGE)) == MPI_MESSAGE_NULL)
        return refuse(call, "null-handle", "the message is MPI_MESSAGE_NULL");
    if (HAS(function, PARTITIONS) && ROLE(call, PARTITIONS) < 0)
        return refuse(call, "count", "the number of partitions is negative");
    if (HAS(function, FILE) && HAS(function, OFFSET) && ROLE(call, OFFSET) < 0)
        return refuse(call, "count", "the offset is %" PRId64, ROLE(call, OFFSET));
    return true;
}

static bool shape_neighbourhood(const strata_call_t *call, const strata_comm_t *comm, side_t *send,
                                side_t *receive)
{
    if (comm->topology == MPI_UNDEFINED)
        return refuse(call, "topology", "the communicator has no topology");
    bool one_for_all = call->function->kind == STRATA_KIND_ALLGATHER;
    send->blocks = one_for_all ? 0 : comm->destination_count;
    for (int i = 0; one_for_all && i < comm->destination_count; i++)
        send->blocks |= comm->destinations[i] != MPI_PROC_NULL;
    send->peers = one_for_all ? NULL : comm->destinations;
    receive->blocks = comm->source_count;
    receive->peers = comm->sources;
    return true;
}

/* Says which sides count. The provider's `resolve` would ask the library about unchecked handles,
 * and change the description for the hooks below. */
static bool shape(const strata_call_t *call, const strata_description_t *description, side_t *send,
                  side_t *receive)
{
    const strata_comm_t *comm = description->communicator;
    strata_kind_t kind = call->function->kind;
    if (call->function->traits & STRATA_TRAIT_NEIGHBOR)
        return shape_neighbourhood(call, comm, send, receive);
    if (comm->inter && (kind == STRATA_KIND_SCAN || kind == STRATA_KIND_EXSCAN))
        return refuse(call, "communicator", "it needs an intracommunicator");

    int root = description->root, size = comm->peers->size;
    bool special = comm->inter && (root == MPI_ROOT || root == MPI_PROC_NULL);
    if (HAS(call->function, ROOT) && !special && !rank_check(call, "root", root, size))
        return false;
    bool is_root = root == (comm->inter ? MPI_ROOT : comm->rank), member = !special;
    const int blocks[][2] = {
        [STRATA_KIND_BCAST] = {is_root, member && !is_root},
        [STRATA_KIND_GATHER] = {member, is_root * size},
        [STRATA_KIND_SCATTER] = {is_root * size, member},
        [STRATA_KIND_ALLGATHER] = {1, size},
        [STRATA_KIND_ALLTOALL] = {size, size},
        [STRATA_KIND_REDUCE] = {member, is_root},
        [STRATA_KIND_ALLREDUCE] = {1, 1},
        [STRATA_KIND_REDUCE_SCATTER] = {comm->size, 1},
        [STRATA_KIND_SCAN] = {1, 1},
        [STRATA_KIND_EXSCAN] = {1, comm->rank > 0},
    };
    send->blocks = blocks[kind][0];
    receive->blocks = blocks[kind][1];
    return true;
}

/* Takes out the side that MPI_IN_PLACE stands for. */
static bool in_place_check(const strata_call_t *call, const strata_comm_t *comm, side_t *send,
                           side_t *receive)
{
    strata_kind_t kind = call->function->kind;
    side_t *own = kind == STRATA_KIND_SCATTER ? receive : send,
           *other = own == send ? receive : send;
    bool allowed = is_collective(kind) && kind != STRATA_KIND_BCAST &&
                   !(call->function->traits & STRATA_TRAIT_NEIGHBOR);
    if (other->blocks > 0 && other->buffer->address == MPI_IN_PLACE)
        return refuse(call, "in-place", "MPI_IN_PLACE is not allowed as the %s", other->name);
    if (strata_likely(own->blocks == 0 || own->buffer->address != MPI_IN_PLACE))
        return true;
    if (!allowed)
        return refuse(call, "in-place", "MPI_IN_PLACE is not allowed as the %s", own->name);
    if (comm->inter)
        return refuse(call, "in-place", "MPI_IN_PLACE is not allowed on an intercommunicator");
    if (HAS(call->function, ROOT) && other->blocks == 0)
        return refuse(call, "in-place", "only the root may pass MPI_IN_PLACE");
    /* A reduction has one count and one type for both sides. */
    if (!HAS(call->function, OP))
        own->blocks = 0;
    return true;
}

static bool is_for_nobody(const side_t *side, int block)
{
    return side->peers != NULL && side->peers[block] == MPI_PROC_NULL;
}

static bool arrays_check(const strata_call_t *call, side_t *side, const uint8_t *places)
{
    const strata_buffer_t *buffer = side->buffer;
    for (int role = STRATA_ROLE_SEND_COUNTS; role <= STRATA_ROLE_SEND_TYPES; role++)
        if (places[role] != 0 && call->arguments[places[role] - 1] == 0)
            return refuse(call, "null-pointer", "argument %d is NULL", places[role]);
    bool empty = true;
    for (int block = 0; block < side->blocks; block++) {
        MPI_Count count = strata_integer(buffer->counts, block);
        if (count < 0)
            return refuse(call, "count", "the %s for block %d is %jd", side->count_name, block,
                          (intmax_t)count);
        empty &= count == 0;
        if (count > 0 && buffer->types != NULL && !is_for_nobody(side, block) &&
            type_check(call, buffer->types[block], false, side->type_name) == NULL)
            return false;
    }
    return buffer->types != NULL ||
           (side->type = type_check(call, buffer->type, empty, side->type_name)) != NULL;
}

/* `places` starts at the side's first role. */
static inline bool side_check(const strata_call_t *call, side_t *side, const uint8_t *places)
{
    const strata_buffer_t *buffer = side->buffer;
    if (side->blocks == 0)
        return true;
    if (places[STRATA_ROLE_SEND_COUNTS] != 0)
        return arrays_check(call, side, places);
    if (buffer->count < 0)
        return refuse(call, "count", "the %s is %jd", side->count_name, (intmax_t)buffer->count);
    side->type = type_check(call, buffer->type, buffer->count == 0, side->type_name);
    return side->type != NULL;
}

static void add_blocks(region_t *region, const side_t *side)
{
    const strata_buffer_t *buffer = side->buffer;
    MPI_Count next = 0;
    for (int block = 0; block < side->blocks; block++) {
        MPI_Count count = strata_block_count(buffer, block);
        MPI_Count at = buffer->displacements.items != NULL
                           ? strata_integer(buffer->displacements, block)
                           : next;
        next += count;
        if (count == 0 || is_for_nobody(side, block))
            continue;
        const strata_type_t *type =
            buffer->types != NULL ? check.datatypes->find(buffer->types[block]) : side->type;
        if (type == NULL)
            continue;
        uintptr_t unit = buffer->types != NULL ? 1 : (uintptr_t)type->extent;
        region_add(region, type, (uintptr_t)buffer->address + (uintptr_t)at * unit, count);
    }
}

static inline bool region_check(const strata_call_t *call, const side_t *side, region_t *region)
{
    const strata_buffer_t *buffer = side->buffer;
    MPI_Count count = 0;
    if (side->blocks == 0 || buffer->address == MPI_IN_PLACE)
        return true;
    if (buffer->counts.items != NULL || side->peers != NULL)
        add_blocks(region, side);
    else if (side->type != NULL && !__builtin_mul_overflow(side->count, side->blocks, &count))
        region_add(region, side->type, (uintptr_t)buffer->address, count);
    return region_is_empty(region) || memory_check(call, buffer->address, region->low, side->name);
}

static bool regions_check(const strata_call_t *call, const side_t *send, const side_t *receive,
                          region_t *read, region_t *written)
{
    const uint8_t *places = call->function->places;
    bool replaces = places[STRATA_ROLE_SEND_BUFFER] == places[STRATA_ROLE_RECEIVE_BUFFER] &&
                    receive->blocks > 0;
    if (!(replaces || region_check(call, send, read)) || !region_check(call, receive, written))
        return false;
    /* Programs overlap blocks on purpose where they know that the ranks send equal values. */
    if (region_meets_itself(written))
        return written->count > 1
                   ? caution(call, "overlapping-blocks", "blocks of the %s overlap", receive->name)
                   : refuse(call, "overlapping-type", "the %s names some bytes twice",
                            receive->name);
    if (!regions_meet(read, written))
        return true;
    strata_kind_t kind = call->function->kind;
    return refuse(call, "alias", "the %s overlaps the %s%s", send->name, receive->name,
                  kind == STRATA_KIND_SENDRECV ? "; use MPI_Sendrecv_replace"
                  : is_collective(kind)        ? "; use MPI_IN_PLACE"
                                               : "");
}

static void name_sides(const strata_signature_t *function, side_t *send, side_t *receive)
{
    static const char *const names[][3] = {
        {"buffer", "datatype", "count"},
        {"send buffer", "send datatype", "send count"},
        {"receive buffer", "receive datatype", "receive count"},
        {"origin buffer", "origin datatype", "origin count"},
        {"result buffer", "result datatype", "result count"},
    };
    const uint8_t *places = function->places;
    bool two = HAS(function, SEND_BUFFER) && HAS(function, RECEIVE_BUFFER) &&
               places[STRATA_ROLE_SEND_BUFFER] != places[STRATA_ROLE_RECEIVE_BUFFER];
    bool one_type = places[STRATA_ROLE_SEND_TYPE] == places[STRATA_ROLE_RECEIVE_TYPE];
    int first = HAS(function, WINDOW) ? 3 : two;
    side_t *sides[] = {send, receive};
    for (int i = 0; i < 2; i++) {
        int row = first + (two && i == 1);
        sides[i]->name = names[row][0];
        sides[i]->type_name = names[one_type ? 0 : row][1];
        sides[i]->count_name = names[one_type ? 0 : row][2];
    }
}

static bool sides_check(strata_call_t *call, const strata_description_t *description, side_t *send,
                        side_t *receive)
{
    const strata_signature_t *function = call->function;
    const strata_comm_t *comm = description->communicator;
    if (!is_collective(function->kind)) {
        /* Libraries check counts and types also if the peer is MPI_PROC_NULL. */
        send->blocks = HAS(function, SEND_BUFFER) && description->op != MPI_NO_OP;
        receive->blocks = HAS(function, RECEIVE_BUFFER);
    } else if (comm == NULL || !shape(call, description, send, receive)) {
        return false;
    }
    if (!in_place_check(call, comm, send, receive) ||
        !side_check(call, send, &function->places[STRATA_ROLE_SEND_BUFFER]) ||
        !side_check(call, receive, &function->places[STRATA_ROLE_RECEIVE_BUFFER]))
        return false;
    send->count = send->buffer->count;
    receive->count = receive->buffer->count;
    if (!is_collective(function->kind)) {
        send->blocks = send->buffer->blocks;
        receive->blocks = receive->buffer->blocks;
        return true;
    }
    if (function->kind == STRATA_KIND_REDUCE_SCATTER)
        receive->count = strata_block_count(send->buffer, comm->rank);
    const strata_type_t *type = send->type != NULL ? send->type : receive->type;
    return !HAS(function, OP) || type == NULL || operator_check(call, description->op, type);
}

bool transfer_check(strata_call_t *call)
{
    const strata_signature_t *function = call->function;
    const strata_description_t *description = check.operations->describe(call);
    if (!handles_check(call) || !envelope_check(call, description->communicator))
        return false;
    side_t send = {.buffer = &description->send}, receive = {.buffer = &description->receive};
    name_sides(function, &send, &receive);
    if (!sides_check(call, description, &send, &receive))
        return false;

    region_t read = {0}, written = {0};
    bool sound = regions_check(call, &send, &receive, &read, &written) &&
                 (!HAS(function, WINDOW) || target_check(call, description, &read, &written));
    if (sound && (function->traits & STRATA_TRAIT_BUFFERED) &&
        function->mode != STRATA_MODE_PERSISTENT)
        attachment_check_send(call, read.bytes);
    if (sound)
        flight_board(call, &read, &written);
    region_free(&read);
    region_free(&written);
    return sound;
}
