/* The further checks of the functions on topologies. */
#include "rules.h"

#include <inttypes.h>
#include <stdlib.h>

static const strata_comm_t *comm_of(const strata_call_t *call)
{
    return check.comms->find(ARGUMENT(call, 0, MPI_Comm));
}

/* Of the items that are not 0. It stops growing once it is no int. */
static int64_t product_of(const strata_call_t *call, int array, int64_t count)
{
    int64_t product = 1;
    for (int64_t i = 0; i < count && product <= INT32_MAX; i++)
        if (argument_item(call, array, i) != 0)
            product *= argument_item(call, array, i);
    return product;
}

bool further_cart_create(const strata_call_t *call)
{
    const strata_comm_t *comm = comm_of(call);
    int64_t cells = product_of(call, 2, call->arguments[1]);
    if (comm == NULL || cells <= comm->size)
        return true;
    return refuse(call, "topology", "the grid has %" PRId64 " cells, but there are %d ranks", cells,
                  comm->size);
}

bool further_dims_create(const strata_call_t *call)
{
    int64_t nodes = call->arguments[0], fixed = product_of(call, 2, call->arguments[1]);
    bool open = false;
    for (int64_t i = 0; i < call->arguments[1]; i++)
        open |= argument_item(call, 2, i) == 0;
    if (open ? nodes % fixed == 0 : nodes == fixed)
        return true;
    return refuse(call, "topology",
                  "the given dimensions multiply to %" PRId64 ", so no grid has %" PRId64 " cells",
                  fixed, nodes);
}

/* A grid has two neighbours in each dimension. */
bool further_cart_shift(const strata_call_t *call)
{
    const strata_comm_t *comm = comm_of(call);
    int64_t direction = call->arguments[1];
    if (comm == NULL || (direction >= 0 && direction < comm->source_count / 2))
        return true;
    return refuse(call, "topology", "the direction is %" PRId64 ", but the grid has %d dimensions",
                  direction, comm->source_count / 2);
}

bool further_cart_rank(const strata_call_t *call)
{
    const strata_comm_t *comm = comm_of(call);
    int count = comm != NULL ? comm->source_count / 2 : 0;
    if (count > 0 && call->arguments[1] == 0)
        return refuse(call, "null-pointer", "argument 2 is NULL");
    int *sizes = count > 0 ? calloc(3 * (size_t)count, sizeof(int)) : NULL;
    if (sizes == NULL)
        return true;
    int *periodic = sizes + count;
    bool sound = quiet.Cart_get(comm->handle, count, sizes, periodic, periodic + count) == 0;
    for (int i = 0; sound && i < count; i++) {
        int64_t at = argument_item(call, 1, i);
        if (!periodic[i] && (at < 0 || at >= sizes[i]))
            sound = refuse(call, "topology",
                           "coordinate %d is %" PRId64 ", outside a dimension of %d with no period",
                           i, at, sizes[i]);
    }
    free(sizes);
    return sound;
}

static bool neighbours_check(const strata_call_t *call, int array, int64_t count, int size,
                             bool null_is_tolerated)
{
    if (count > 0 && call->arguments[array] == 0)
        return refuse(call, "null-pointer", "argument %d is NULL", array + 1);
    for (int64_t i = 0; i < count; i++) {
        int64_t rank = argument_item(call, array, i);
        if (rank == MPI_PROC_NULL && null_is_tolerated)
            return caution(call, "rank", "not every library takes MPI_PROC_NULL as a neighbour");
        if (!rank_check(call, "neighbour", rank, size))
            return false;
    }
    return true;
}

bool further_graph_create(const strata_call_t *call)
{
    const strata_comm_t *comm = comm_of(call);
    int64_t nodes = call->arguments[1], edges = 0;
    if (comm != NULL && nodes > comm->size)
        return refuse(call, "topology", "the graph has %" PRId64 " nodes, but there are %d ranks",
                      nodes, comm->size);
    for (int64_t i = 0; i < nodes; i++) {
        if (argument_item(call, 2, i) < edges)
            return refuse(call, "topology", "the index decreases at node %" PRId64, i);
        edges = argument_item(call, 2, i);
    }
    return neighbours_check(call, 3, edges, (int)nodes, false);
}

bool further_dist_graph_create(const strata_call_t *call)
{
    const strata_comm_t *comm = comm_of(call);
    if (comm == NULL)
        return true;
    if (function_is_among(call->function, "Dist_graph_create_adjacent"))
        return neighbours_check(call, 2, call->arguments[1], comm->size, true) &&
               neighbours_check(call, 5, call->arguments[4], comm->size, true);
    int64_t edges = 0;
    for (int64_t i = 0; i < call->arguments[1]; i++)
        edges += argument_item(call, 3, i);
    return neighbours_check(call, 4, edges, comm->size, true);
}
