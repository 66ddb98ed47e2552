/* Picks the buffers that a call will use on this rank. It asks the library nothing, since any of
 * the arguments may be wrong, and those that the standard ignores may be anything. */
#include "access.h"
#include "heap.h"
#include "pools.h"

#include <errno.h>
#include <string.h>

static const char send_role[] = "send buffer", receive_role[] = "receive buffer";

static int check_transfer(strata_call_t *call, const strata_link_t *next)
{
    int error = errno;
    const strata_description_t *description = types.operations->describe(call);
    const strata_buffer_t *send = &description->send, *receive = &description->receive;
    const strata_signature_t *function = call->function;
    bool is_message = function->kind <= STRATA_KIND_SENDRECV;
    bool is_file = description->window == MPI_WIN_NULL && !is_message;
    bool same =
        function->places[STRATA_ROLE_SEND_BUFFER] == function->places[STRATA_ROLE_RECEIVE_BUFFER];
    const char *origin = is_file ? "buffer" : "origin buffer";
    if (send->used)
        access_check(function->name, is_message ? send_role : origin, send, send->blocks, NULL);
    if (receive->used && !(same && send->used))
        access_check(function->name,
                     is_message                                       ? receive_role
                     : function->places[STRATA_ROLE_SEND_BUFFER] != 0 ? "result buffer"
                                                                      : origin,
                     receive, receive->blocks, NULL);
    const strata_argument_t *compare = strata_call_argument(call, STRATA_ROLE_COMPARE);
    if (compare != NULL && send->used) {
        strata_buffer_t buffer = *send;
        buffer.address = STRATA_ARGUMENT_AS(void *, *compare);
        access_check(function->name, "compare buffer", &buffer, 1, NULL);
    }
    errno = error;
    return strata_call_proceed(call, next);
}

/* The number of blocks on each side. */
typedef struct shape {
    int send, receive;
} shape_t;

static shape_t shape_of(strata_kind_t kind, const strata_comm_t *comm, int root_rank)
{
    int peers = comm->peers->size;
    bool root = root_rank == (comm->inter ? MPI_ROOT : comm->rank);
    bool member = !comm->inter || (!root && root_rank != MPI_PROC_NULL);
    switch (kind) {
    case STRATA_KIND_BCAST:
        return (shape_t){root, member && !root};
    case STRATA_KIND_GATHER:
        return (shape_t){member, root ? peers : 0};
    case STRATA_KIND_SCATTER:
        return (shape_t){root ? peers : 0, member};
    case STRATA_KIND_REDUCE:
        return (shape_t){member, root};
    case STRATA_KIND_ALLGATHER:
        return (shape_t){1, peers};
    case STRATA_KIND_ALLTOALL:
        return (shape_t){peers, peers};
    case STRATA_KIND_REDUCE_SCATTER:
        return (shape_t){comm->size, 1};
    default:
        return (shape_t){1, kind != STRATA_KIND_EXSCAN || comm->rank > 0};
    }
}

static void check_all(const strata_signature_t *function, const strata_description_t *description)
{
    const strata_comm_t *comm = description->communicator;
    strata_buffer_t send = description->send, receive = description->receive;
    shape_t shape = shape_of(function->kind, comm, description->root);
    if (function->kind == STRATA_KIND_REDUCE_SCATTER)
        receive.count = strata_block_count(&send, comm->rank);
    if (send.address == MPI_IN_PLACE) {
        /* These two take more input from the receive buffer than they leave there. */
        if (function->kind == STRATA_KIND_REDUCE_SCATTER || function->kind == STRATA_KIND_EXSCAN) {
            send.address = receive.address;
            receive = send;
            shape.receive = shape.send;
        }
        shape.send = 0;
    }
    access_check(function->name, send_role, &send, shape.send, NULL);
    if (receive.address != MPI_IN_PLACE)
        access_check(function->name, receive_role, &receive, shape.receive, NULL);
}

static void check_neighbors(const strata_signature_t *function,
                            const strata_description_t *description)
{
    const strata_comm_t *comm = description->communicator;
    bool sends = false;
    for (int i = 0; i < comm->destination_count; i++)
        sends |= comm->destinations[i] != MPI_PROC_NULL;
    if (function->kind == STRATA_KIND_ALLGATHER)
        access_check(function->name, send_role, &description->send, sends, NULL);
    else
        access_check(function->name, send_role, &description->send, comm->destination_count,
                     comm->destinations);
    access_check(function->name, receive_role, &description->receive, comm->source_count,
                 comm->sources);
}

static int check_collective(strata_call_t *call, const strata_link_t *next)
{
    int error = errno;
    const strata_description_t *description = types.operations->describe(call);
    if (description->communicator == NULL)
        types.buffers[CHECKED_NOTHING]++;
    else if (call->function->traits & STRATA_TRAIT_NEIGHBOR)
        check_neighbors(call->function, description);
    else
        check_all(call->function, description);
    errno = error;
    return strata_call_proceed(call, next);
}

/* A buffer of a function that is no operation, by the places of its arguments from 0. */
typedef struct other {
    const char *function; /* without its suffix _c */
    const char *role;
    int address, count;
    int type; /* -1 if the count is of bytes */
} other_t;

static const other_t others[] = {
    {"MPI_Win_create", "window memory", 0, 1, -1},
    {"MPI_Win_attach", "window memory", 1, 2, -1},
    {"MPI_Buffer_attach", "buffer", 0, 1, -1},
    {"MPI_Pack", "input buffer", 0, 1, 2},
    {"MPI_Unpack", "output buffer", 3, 4, 5},
    {"MPI_Pack_external", "input buffer", 1, 2, 3},
    {"MPI_Unpack_external", "output buffer", 4, 5, 6},
    {"MPI_Reduce_local", "input buffer", 0, 2, 3},
    {"MPI_Reduce_local", "output buffer", 1, 2, 3},
    {0},
};

static const other_t *next_other(const other_t *other, const char *name)
{
    for (; other->function != NULL; other++) {
        size_t length = strlen(other->function);
        if (strncmp(name, other->function, length) == 0 &&
            (name[length] == '\0' || strcmp(name + length, "_c") == 0))
            return other;
    }
    return NULL;
}

static int check_other(strata_call_t *call, const strata_link_t *next)
{
    int error = errno;
    const char *name = call->function->name;
    const strata_argument_t *arguments = call->arguments;
    for (const other_t *other = others; (other = next_other(other, name)) != NULL; other++) {
        const strata_buffer_t buffer = {
            .address = STRATA_ARGUMENT_AS(void *, arguments[other->address]),
            .count = arguments[other->count],
            .type = other->type < 0 ? MPI_BYTE
                                    : STRATA_ARGUMENT_AS(MPI_Datatype, arguments[other->type])};
        access_check(name, other->role, &buffer, 1, NULL);
    }
    errno = error;
    return strata_call_proceed(call, next);
}

static int note_allocation(strata_call_t *call, const strata_link_t *next)
{
    uint32_t site = heap_site((uintptr_t)types.callsites->current()->address);
    int error = strata_call_proceed(call, next);
    if (error == MPI_SUCCESS)
        pools_add_block(*STRATA_ARGUMENT_AS(void **, call->arguments[2]),
                        (size_t)call->arguments[0], site);
    return error;
}

static int note_release(strata_call_t *call, const strata_link_t *next)
{
    pools_free_block(STRATA_ARGUMENT_AS(void *, call->arguments[0]));
    return strata_call_proceed(call, next);
}

strata_call_hook_t calls_hook_for(const strata_signature_t *function)
{
    if (function->kind >= STRATA_KIND_BCAST && function->kind <= STRATA_KIND_EXSCAN)
        return check_collective;
    if (function->places[STRATA_ROLE_SEND_BUFFER] != 0 ||
        function->places[STRATA_ROLE_RECEIVE_BUFFER] != 0)
        return check_transfer;
    if (strcmp(function->name, "MPI_Alloc_mem") == 0)
        return note_allocation;
    if (strcmp(function->name, "MPI_Free_mem") == 0)
        return note_release;
    return next_other(others, function->name) != NULL ? check_other : NULL;
}
