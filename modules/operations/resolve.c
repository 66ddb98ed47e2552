/* Completes a description with what only the library knows: which buffers of a collective count on
 * this process, how many blocks they have, and their sizes. */
#include "call.h"
#include "library.h"

static void use(strata_buffer_t *buffer, int blocks)
{
    buffer->used = blocks > 0;
    buffer->blocks = blocks;
}

/* So that nobody reads arguments that the standard says are ignored. */
static void clear_unless_used(strata_buffer_t *buffer)
{
    if (!buffer->used)
        *buffer = no_buffer;
}

/* MPI_IN_PLACE in a gather or a scatter: `part` is this rank's block of `whole`. */
static void use_own_block(strata_buffer_t *part, const strata_buffer_t *whole, int rank)
{
    *part = *whole;
    part->in_place = true;
    part->count = strata_block_count(whole, rank);
    part->start = whole->displacements.items != NULL ? strata_integer(whole->displacements, rank)
                                                     : rank * whole->count;
    part->counts = part->displacements = (strata_integers_t){NULL, 0};
    use(part, 1);
}

static void place_data(strata_kind_t kind, strata_description_t *description, int rank)
{
    strata_buffer_t *send = &description->send, *receive = &description->receive;
    if (kind == STRATA_KIND_SCATTER) {
        if (receive->address == MPI_IN_PLACE && send->used)
            use_own_block(receive, send, rank);
        return;
    }
    if (send->address != MPI_IN_PLACE || !send->used)
        return;
    if (kind == STRATA_KIND_GATHER || kind == STRATA_KIND_ALLGATHER) {
        if (receive->used)
            use_own_block(send, receive, rank);
        return;
    }
    if (kind == STRATA_KIND_ALLTOALL)
        *send = *receive;
    send->address = receive->address;
    send->in_place = true;
}

/* Returns whether it is an intercommunicator, of which `local` chooses the group to count. */
static bool ask_place(const strata_description_t *description, bool local, int *rank, int *size)
{
    const strata_comm_t *comm = description->communicator;
    if (comm != NULL) {
        *rank = comm->rank;
        *size = local ? comm->size : comm->peers->size;
        return comm->inter;
    }
    int inter = 0;
    library.Comm_test_inter(description->comm, &inter);
    library.Comm_rank(description->comm, rank);
    (inter && !local ? library.Comm_remote_size : library.Comm_size)(description->comm, size);
    return inter;
}

static void shape_collective(strata_kind_t kind, strata_description_t *description)
{
    strata_buffer_t *send = &description->send, *receive = &description->receive;
    int rank = 0, size = 0;
    bool inter = ask_place(description, kind == STRATA_KIND_REDUCE_SCATTER, &rank, &size);
    description->inter = inter;

    bool root = description->root == (inter ? MPI_ROOT : rank);
    bool member = !inter || (!root && description->root != MPI_PROC_NULL);
    switch (kind) {
    case STRATA_KIND_BCAST:
        use(send, root);
        use(receive, member && !root);
        break;
    case STRATA_KIND_GATHER:
        use(send, member);
        use(receive, root ? size : 0);
        break;
    case STRATA_KIND_SCATTER:
        use(send, root ? size : 0);
        use(receive, member);
        break;
    case STRATA_KIND_REDUCE:
        use(send, member);
        use(receive, root);
        break;
    case STRATA_KIND_ALLGATHER:
    case STRATA_KIND_ALLTOALL:
        use(send, kind == STRATA_KIND_ALLTOALL ? size : 1);
        use(receive, size);
        break;
    case STRATA_KIND_REDUCE_SCATTER:
        use(send, size);
        use(receive, 1);
        receive->count = strata_block_count(send, rank);
        break;
    default:
        use(send, 1);
        use(receive, kind != STRATA_KIND_EXSCAN || rank > 0);
        break;
    }
    if (!inter)
        place_data(kind, description, rank);
}

/* Returns whether the topology is Cartesian, the only one whose neighbours may be MPI_PROC_NULL. */
static bool shape_neighborhood(strata_kind_t kind, strata_description_t *description)
{
    int topology = MPI_UNDEFINED, sources = 0, destinations = 0, unused = 0;
    library.Topo_test(description->comm, &topology);
    if (topology == MPI_CART) {
        library.Cartdim_get(description->comm, &sources);
        destinations = sources *= 2;
    } else if (topology == MPI_GRAPH) {
        int rank = 0;
        library.Comm_rank(description->comm, &rank);
        library.Graph_neighbors_count(description->comm, rank, &sources);
        destinations = sources;
    } else if (topology == MPI_DIST_GRAPH) {
        library.Dist_graph_neighbors_count(description->comm, &sources, &destinations, &unused);
    }
    use(&description->send, kind == STRATA_KIND_ALLGATHER ? destinations > 0 : destinations);
    use(&description->receive, sources);
    return topology == MPI_CART;
}

static bool has_neighbor(MPI_Comm grid, int block)
{
    int neighbors[2] = {MPI_PROC_NULL, MPI_PROC_NULL};
    library.Cart_shift(grid, block / 2, 1, &neighbors[0], &neighbors[1]);
    return neighbors[block % 2] != MPI_PROC_NULL;
}

static bool has_any_neighbor(MPI_Comm grid, int blocks)
{
    for (int block = 0; block < blocks; block++)
        if (has_neighbor(grid, block))
            return true;
    return false;
}

static inline MPI_Count element_size(strata_buffer_t *buffer, int block)
{
    if (buffer->types != NULL)
        return library_type_size(buffer->types[block]);
    if (buffer->type_size < 0)
        buffer->type_size = library_type_size(buffer->type);
    return buffer->type_size;
}

/* A library need not check the datatype of an empty block, so it is not asked for its size. */
static inline void measure_equal_blocks(strata_buffer_t *buffer)
{
    if (buffer->blocks > 0 && buffer->count > 0)
        buffer->bytes = buffer->blocks * buffer->count * element_size(buffer, 0);
}

/* `grid` is MPI_COMM_NULL unless the blocks are for the neighbours in one. */
static void measure(strata_buffer_t *buffer, MPI_Comm grid)
{
    if (buffer->counts.items == NULL && grid == MPI_COMM_NULL) {
        measure_equal_blocks(buffer);
        return;
    }
    for (int block = 0; block < buffer->blocks; block++) {
        MPI_Count count = strata_block_count(buffer, block);
        if (count > 0 && (grid == MPI_COMM_NULL || has_neighbor(grid, block)))
            buffer->bytes += count * element_size(buffer, block);
    }
}

static __attribute__((noinline)) void resolve_collective(const strata_signature_t *function,
                                                         strata_description_t *description)
{
    MPI_Comm grid = MPI_COMM_NULL;
    if (!(function->traits & STRATA_TRAIT_NEIGHBOR))
        shape_collective(function->kind, description);
    else if (shape_neighborhood(function->kind, description))
        grid = description->comm;

    bool one_for_all = grid != MPI_COMM_NULL && function->kind == STRATA_KIND_ALLGATHER;
    if (one_for_all && !has_any_neighbor(grid, description->receive.blocks))
        use(&description->send, 0);
    clear_unless_used(&description->send);
    clear_unless_used(&description->receive);
    measure(&description->send, one_for_all ? MPI_COMM_NULL : grid);
    if (description->receive.type == description->send.type && description->send.type_size >= 0)
        description->receive.type_size = description->send.type_size;
    measure(&description->receive, grid);
}

static STRATA_COLD void learn_comm(call_t *call)
{
    strata_description_t *description = call->description;
    if (!HAS(call, COMM) || call->public.function->mode == STRATA_MODE_NONE)
        return;
    description->communicator = library.comms->learn(description->comm);
    if (description != &call->room)
        library_hold_comm(description->communicator);
}

const strata_description_t *call_resolve(strata_call_t *public)
{
    call_t *call = (call_t *)public;
    if (call->description == NULL)
        call_describe_into(call, &call->room);
    strata_description_t *description = call->description;
    if (description->resolved)
        return description;

    if (library.comms != NULL && description->communicator == NULL)
        learn_comm(call);
    strata_kind_t kind = public->function->kind;
    if (kind < STRATA_KIND_BCAST || kind > STRATA_KIND_EXSCAN) {
        measure_equal_blocks(&description->send);
        measure_equal_blocks(&description->receive);
    } else if (description->comm != MPI_COMM_NULL) {
        resolve_collective(public->function, description);
    }
    description->resolved = true;
    return description;
}

MPI_Count call_bytes_sent(strata_call_t *public)
{
    const call_t *call = (call_t *)public;
    if (call->description != NULL || !HAS(call, SEND_PEER) || HAS(call, PARTITIONS))
        return call_resolve(public)->send.bytes;
    MPI_Count count = ARGUMENT(call, SEND_COUNT);
    if (count <= 0 || ARGUMENT(call, SEND_PEER) == MPI_PROC_NULL)
        return 0;
    return count * library_type_size(STRATA_ARGUMENT_AS(MPI_Datatype, ARGUMENT(call, SEND_TYPE)));
}
