/* Credits each call path with the sizes and the peers of its messages. */
#include "scale.h"
#include "tallies.h"

#include <stdlib.h>
#include <strata/comm.h>
#include <string.h>

enum {
    SAMPLED_CALLS = 64, /* enough to meet all neighbours in a grid */
    AXIS_LIMIT = 4,
};

static const strata_operations_t *operations;
static const strata_paths_t *paths;

/* The latest grid of all ranks that the program has asked MPI for. */
static _Atomic int axes, extents[AXIS_LIMIT];

static inline tally_t *enter(const strata_call_t *call)
{
    const strata_edge_t *edge = paths->step(call);
    tally_t *tally = edge != NULL ? tally_of(edge->to) : NULL;
    if (strata_unlikely(scale_waiting)) {
        scale_waiting = 0;
        if (tally != NULL && !(tally->flags & TALLY_TIMED))
            tally->flags |= TALLY_TIMED;
    }
    return tally;
}

static void note_peer(tally_t *tally, const strata_comm_t *comm, int peer)
{
    if (peer < 0 || comm == NULL)
        return;
    int rank = strata_comm_world_rank(comm, peer), mine = strata_world_rank();
    if (rank >= 0 && mine >= 0 && rank != mine)
        tally_note_distance(tally, (uint32_t)abs(rank - mine));
}

/* A collective of some of the ranks, such as a row of a grid, has the step between them. */
static STRATA_COLD void sample(tally_t *tally, strata_call_t *call)
{
    const strata_description_t *description = operations->resolve(call);
    const strata_comm_t *comm = description->communicator;
    const strata_signature_t *function = call->function;
    tally->sampled++;
    if (function->places[STRATA_ROLE_SEND_PEER])
        note_peer(tally, comm, description->send.peer);
    if (function->places[STRATA_ROLE_RECEIVE_PEER])
        note_peer(tally, comm, description->receive.peer);
    if (function->places[STRATA_ROLE_TARGET])
        note_peer(tally, comm, description->target);
    if (!(function->traits & STRATA_TRAIT_COLLECTIVE) || comm == NULL || comm->inter ||
        comm->foreign || comm->size < 2 || comm->size >= strata_world_size())
        return;
    int step = strata_comm_world_rank(comm, 1) - strata_comm_world_rank(comm, 0);
    tally_note_distance(tally, (uint32_t)abs(step));
}

static inline void credit(tally_t *tally, MPI_Count bytes)
{
    atomic_fetch_add_explicit(&tally->bytes, (uint64_t)bytes, memory_order_relaxed);
    atomic_fetch_add_explicit(&tally->messages, 1, memory_order_relaxed);
}

/* Whether the call is one to measure. */
static inline bool settle(tally_t *tally, strata_call_t *call, int error)
{
    if (strata_unlikely(tally == NULL || error != MPI_SUCCESS))
        return false;
    if (strata_unlikely(tally->sampled < SAMPLED_CALLS))
        sample(tally, call);
    return true;
}

static int count_plain(strata_call_t *call, const strata_link_t *next)
{
    enter(call);
    return strata_call_proceed(call, next);
}

/* A barrier or a probe: peers, but no data. */
static int count_meeting(strata_call_t *call, const strata_link_t *next)
{
    tally_t *tally = enter(call);
    int error = strata_call_proceed(call, next);
    settle(tally, call, error);
    return error;
}

static int count_poll(strata_call_t *call, const strata_link_t *next)
{
    enter(call);
    int error = strata_call_proceed(call, next);
    const strata_argument_t *result = strata_call_argument(call, STRATA_ROLE_FLAG);
    if (error == MPI_SUCCESS && result != NULL && *result != 0)
        scale_waiting = *STRATA_ARGUMENT_AS(const int *, *result) == 0;
    return error;
}

/* How many requests one MPI_Waitsome completes is a matter of timing too. */
static int count_some(strata_call_t *call, const strata_link_t *next)
{
    int error = count_plain(call, next);
    scale_waiting = 1;
    return error;
}

/* The message leaves first, since another rank may be waiting for it. */
static int count_send(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    tally_t *tally = enter(call);
    if (settle(tally, call, error) &&
        *strata_call_argument(call, STRATA_ROLE_SEND_PEER) != MPI_PROC_NULL)
        credit(tally, operations->bytes_sent(call));
    return error;
}

/* A size is what the line asks for: the room of a receive, and one block of a collective. */
static int count_described(strata_call_t *call, const strata_link_t *next)
{
    tally_t *tally = enter(call);
    int error = strata_call_proceed(call, next);
    if (!settle(tally, call, error))
        return error;
    const strata_description_t *description = operations->resolve(call);
    const strata_buffer_t *buffer =
        description->send.used ? &description->send : &description->receive;
    if (!buffer->used)
        return error;
    bool one_block = (call->function->traits & STRATA_TRAIT_COLLECTIVE) &&
                     buffer->counts.items == NULL && buffer->bytes > 0;
    credit(tally, one_block ? buffer->count * buffer->type_size : buffer->bytes);
    return error;
}

/* MPI_Dims_create and MPI_Cart_create both have the number of axes second, and the extents third.
 */
static int count_grid(strata_call_t *call, const strata_link_t *next)
{
    int error =
        paths->is_state(call->function) ? count_plain(call, next) : strata_call_proceed(call, next);
    int count = (int)call->arguments[1];
    if (error != MPI_SUCCESS || count < 2 || count > AXIS_LIMIT)
        return error;
    const int *given = STRATA_ARGUMENT_AS(const int *, call->arguments[2]);
    double ranks = 1;
    for (int i = 0; i < count; i++)
        ranks *= given[i];
    if (ranks != strata_world_size())
        return error;
    for (int i = 0; i < count; i++)
        extents[i] = given[i];
    axes = count;
    return error;
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    if (strcmp(function->name, "MPI_Dims_create") == 0 ||
        strcmp(function->name, "MPI_Cart_create") == 0)
        return count_grid;
    if (!paths->is_state(function) || function->kind == STRATA_KIND_ABORT)
        return NULL;
    if (function->places[STRATA_ROLE_INDEX_COUNT])
        return count_some;
    if (function->traits & STRATA_TRAIT_POLLS)
        return count_poll;
    if (function->kind == STRATA_KIND_SEND || function->kind == STRATA_KIND_SENDRECV)
        return count_send;
    if (function->places[STRATA_ROLE_SEND_BUFFER] || function->places[STRATA_ROLE_RECEIVE_BUFFER])
        return function->mode != STRATA_MODE_NONE ? count_described : count_plain;
    if (function->kind == STRATA_KIND_BARRIER || function->kind == STRATA_KIND_PROBE)
        return count_meeting;
    return count_plain;
}

strata_status_t calls_open(strata_instance_t *self)
{
    static const strata_observer_t observer = {.size = sizeof(observer), .hook_for = hook_for};
    strata_status_t status = strata_paths_subscribe(self, &paths);
    if (status == STRATA_OK)
        status = strata_operations_subscribe(self, &operations);
    return status == STRATA_OK ? operations->observe(self, &observer, NULL) : status;
}

void calls_save_grid(strata_record_t *record)
{
    int count = axes;
    strata_record_number(record, (uint64_t)count);
    for (int i = 0; i < count; i++)
        strata_record_number(record, (uint64_t)extents[i]);
}
