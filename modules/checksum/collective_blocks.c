/* Lists the blocks that a collective sends and receives on this rank. `resolve` of `operations`
 * asks the library, which is safe only after the call, when an in-place operand is gone. */
#include "collective_plan.h"

#include "checksum.h"

enum {
    FIRST_PAGE = 4096
};

/* One side's arguments. */
typedef struct side {
    const strata_buffer_t *buffer;
    blocks_t *blocks;
} side_t;

static bool add_block(blocks_t *blocks, block_t block, MPI_Datatype handle, MPI_Count place,
                      bool place_in_bytes)
{
    MPI_Count bytes = 0;
    const strata_type_t *type = block.count > 0 ? checksum.datatypes->find(handle) : NULL;
    if (block.count < 0 || (block.count > 0 && type == NULL))
        return false;
    if (type != NULL && (type->disputed || __builtin_mul_overflow(block.count, type->size, &bytes)))
        return false;
    if (bytes > 0) {
        uintptr_t base = (uintptr_t)block.address;
        block.address = (const char *)(base + (uintptr_t)place *
                                                  (uintptr_t)(place_in_bytes ? 1 : type->extent));
        if (base == (uintptr_t)MPI_IN_PLACE ||
            (base == 0 && (uintptr_t)block.address + (uintptr_t)type->true_lb < FIRST_PAGE))
            return false;
        /* With a null buffer, only byte displacements or the datatype can give an address. */
        if (base == 0 && !place_in_bytes && type->true_lb == 0)
            return false;
        block.type = type;
        if (!type->predefined)
            checksum.datatypes->hold(type);
    }
    blocks->items[blocks->count++] = block;
    return true;
}

static bool add(side_t side, int index, int peer, int edge)
{
    const strata_buffer_t *buffer = side.buffer;
    block_t block = {buffer->address, NULL, strata_block_count(buffer, index), peer, edge, index};
    MPI_Count place = buffer->displacements.items != NULL
                          ? strata_integer(buffer->displacements, index)
                          : (MPI_Count)((uint64_t)index * (uint64_t)buffer->count);
    return add_block(side.blocks, block, strata_block_type(buffer, index), place,
                     buffer->types != NULL);
}

static bool add_all(side_t side, int peers)
{
    for (int peer = 0; peer < peers; peer++)
        if (!add(side, peer, peer, 0))
            return false;
    return true;
}

/* Whether every array that the function has for this side was passed. */
static bool has_arrays(const plan_t *plan, const strata_buffer_t *buffer, strata_role_t first_role)
{
    const uint8_t *places = plan->function->places + first_role;
    return (places[STRATA_ROLE_SEND_COUNTS] == 0 || buffer->counts.items != NULL) &&
           (places[STRATA_ROLE_SEND_DISPLACEMENTS] == 0 || buffer->displacements.items != NULL) &&
           (places[STRATA_ROLE_SEND_TYPES] == 0 || buffer->types != NULL);
}

static bool add_neighbors(side_t side, const int *neighbors, const int *edges, int count,
                          bool one_for_all)
{
    for (int i = 0; i < count; i++)
        if (neighbors[i] != MPI_PROC_NULL &&
            !add(side, one_for_all ? 0 : i, neighbors[i], edges[i]))
            return false;
    return true;
}

static bool list_neighborhood(plan_t *plan, side_t send, side_t receive)
{
    const strata_comm_t *comm = plan->comm;
    const int *edges = plan->group->edges;
    if (comm->destination_count > 0 &&
        !(has_arrays(plan, send.buffer, STRATA_ROLE_SEND_BUFFER) &&
          add_neighbors(send, comm->destinations, edges, comm->destination_count,
                        plan->function->kind == STRATA_KIND_ALLGATHER)))
        return false;
    return comm->source_count == 0 ||
           (has_arrays(plan, receive.buffer, STRATA_ROLE_RECEIVE_BUFFER) &&
            add_neighbors(receive, comm->sources, edges + comm->destination_count,
                          comm->source_count, false));
}

/* `root` and `member` say which parts this rank has in a rooted collective. */
static bool list_movement(plan_t *plan, side_t send, side_t receive, bool root, bool member)
{
    int rank = plan->comm->rank, peers = plan->comm->peers->size;
    bool can_send = has_arrays(plan, send.buffer, STRATA_ROLE_SEND_BUFFER);
    bool can_receive = has_arrays(plan, receive.buffer, STRATA_ROLE_RECEIVE_BUFFER);
    side_t from_receive = {receive.buffer, send.blocks};
    switch (plan->function->kind) {
    case STRATA_KIND_BCAST:
        return (!root || add(send, 0, MPI_PROC_NULL, 0)) &&
               (!member || add(receive, 0, plan->root, 0));
    case STRATA_KIND_GATHER:
        if (root && !(can_receive && add_all(receive, peers)))
            return false;
        return !member || (plan->in_place ? root && add(from_receive, rank, rank, 0)
                                          : add(send, 0, plan->root, 0));
    case STRATA_KIND_SCATTER:
        if (root && !(can_send && add_all(send, peers)))
            return false;
        return !member ||
               (plan->in_place ? root && add((side_t){send.buffer, receive.blocks}, rank, rank, 0)
                               : add(receive, 0, plan->root, 0));
    case STRATA_KIND_ALLGATHER:
        return can_receive && add_all(receive, peers) &&
               add(plan->in_place ? from_receive : send, plan->in_place ? rank : 0, MPI_PROC_NULL,
                   0);
    default:
        return can_receive && add_all(receive, peers) &&
               (plan->in_place ? add_all(from_receive, peers) : can_send && add_all(send, peers));
    }
}

static bool list_reduction(plan_t *plan, side_t send, side_t receive, bool root, bool member)
{
    strata_kind_t kind = plan->function->kind;
    block_t operand = {plan->in_place ? receive.buffer->address : send.buffer->address,
                       .count = send.buffer->count, .peer = MPI_PROC_NULL};
    block_t result = {receive.buffer->address, .count = operand.count, .peer = MPI_PROC_NULL};
    bool sends = kind != STRATA_KIND_REDUCE || member;
    bool receives =
        kind == STRATA_KIND_REDUCE ? root : kind != STRATA_KIND_EXSCAN || plan->comm->rank > 0;
    if (kind == STRATA_KIND_REDUCE && plan->in_place && !root)
        return false;
    if (kind == STRATA_KIND_REDUCE_SCATTER) {
        if (!has_arrays(plan, send.buffer, STRATA_ROLE_SEND_BUFFER))
            return false;
        operand.count = 0;
        for (int rank = 0; rank < plan->comm->size; rank++) {
            MPI_Count count = strata_block_count(send.buffer, rank);
            if (count < 0 || __builtin_add_overflow(operand.count, count, &operand.count))
                return false;
        }
        result.count = strata_block_count(send.buffer, plan->comm->rank);
    }
    return (!sends || add_block(send.blocks, operand, send.buffer->type, 0, false)) &&
           (!receives || add_block(receive.blocks, result, send.buffer->type, 0, false));
}

/* Not every library refuses one buffer for both sides, and what it then does is not its fault. */
static bool is_aliased(const plan_t *plan)
{
    strata_kind_t kind = plan->function->kind;
    if (plan->in_place || kind < STRATA_KIND_ALLTOALL || plan->sends.count == 0 ||
        plan->receives.count == 0)
        return false;
    const block_t *send = plan->sends.items, *receive = plan->receives.items;
    return send->type != NULL && send->type == receive->type && send->address == receive->address;
}

bool plan_list_blocks(plan_t *plan, const strata_description_t *description)
{
    const strata_comm_t *comm = plan->comm;
    side_t send = {&description->send, &plan->sends};
    side_t receive = {&description->receive, &plan->receives};
    if (plan->function->traits & STRATA_TRAIT_NEIGHBOR)
        return comm->topology != MPI_UNDEFINED && list_neighborhood(plan, send, receive) &&
               !is_aliased(plan);

    strata_kind_t kind = plan->function->kind;
    bool rooted = plan->function->places[STRATA_ROLE_ROOT] != 0;
    bool root = plan->root == (comm->inter ? MPI_ROOT : comm->rank);
    bool member = plan->root >= 0 && plan->root < comm->peers->size;
    if (rooted && !root && !member)
        return comm->inter && plan->root == MPI_PROC_NULL;
    if (comm->inter && kind >= STRATA_KIND_SCAN)
        return false;
    plan->in_place = !comm->inter && kind != STRATA_KIND_BCAST &&
                     (kind == STRATA_KIND_SCATTER ? receive : send).buffer->address == MPI_IN_PLACE;
    return (plan->pattern == PATTERN_REDUCTION ? list_reduction : list_movement)(
               plan, send, receive, root, member) &&
           !is_aliased(plan);
}
