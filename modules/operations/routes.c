/* Chooses each function's route, and has those that follow no operation. */
#include "call.h"
#include "library.h"

int route_unobserved(const function_t *function, strata_argument_t *arguments)
{
    return function->signature.invoke(arguments);
}

int route_plain(const function_t *function, strata_argument_t *arguments)
{
    return call_simply(function, arguments, -1);
}

int route_status(const function_t *function, strata_argument_t *arguments)
{
    return call_simply(function, arguments, function->signature.places[STRATA_ROLE_STATUS] - 1);
}

/* For a call whose description cannot wait until someone asks for it. */
static int route_described(const function_t *function, strata_argument_t *arguments)
{
    call_t call;
    call_open(&call, function, arguments);
    if (HAS(&call, STATUS))
        call_provide_status(&call);
    call_describe(&call.public);
    struct record *message = HAS(&call, MESSAGE) ? message_claim(&call) : NULL;
    const strata_comm_t *comm = call.room.communicator;
    library_hold_comm(comm);
    int error = call_run(&call, function);
    library_release_comm(comm);
    if (message != NULL)
        message_settle(&call, message);
    return error;
}

static int route_datatype(const function_t *function, strata_argument_t *arguments)
{
    call_t call;
    call_open(&call, function, arguments);
    const MPI_Datatype *type = STRATA_ARGUMENT_AS(const MPI_Datatype *, ARGUMENT(&call, TYPE));
    bool frees = function->signature.kind == STRATA_KIND_TYPE_FREE;
    /* Before the call, after which another thread may be given the same handle. */
    if (frees && type != NULL)
        library.handles->type_freed(*type);
    int error = call_run(&call, function);
    if (!frees && error == MPI_SUCCESS && type != NULL)
        library.handles->type_committed(*type, library_type_size(*type));
    return error;
}

static route_t *route_for_requests(const strata_signature_t *signature)
{
    /* Even if nobody follows this function: its requests may have the handles of others. */
    if (signature->mode == STRATA_MODE_NONBLOCKING || signature->mode == STRATA_MODE_PERSISTENT)
        return route_lasting;
    switch (signature->kind) {
    case STRATA_KIND_START:
        return route_start;
    case STRATA_KIND_WAIT:
        return route_wait;
    case STRATA_KIND_REQUEST_FREE:
        return route_request_free;
    case STRATA_KIND_CANCEL:
    case STRATA_KIND_PARTITION:
        return route_request_use;
    case STRATA_KIND_FILE_END:
        return route_file_end;
    default:
        return signature->traits & STRATA_TRAIT_FLUSHES ? route_window_flush : NULL;
    }
}

static route_t *route_for(const function_t *function, bool followed, bool threads)
{
    const strata_signature_t *signature = &function->signature;
    bool has_message = signature->places[STRATA_ROLE_MESSAGE] != 0;
    route_t *route = followed ? route_for_requests(signature) : NULL;
    if (route != NULL)
        return route;
    if (function->follower_count > 0)
        return signature->mode == STRATA_MODE_BLOCKING ? route_blocking : route_lasting;
    if (signature->places[STRATA_ROLE_TYPE] != 0)
        return route_datatype;
    if (has_message)
        return signature->kind == STRATA_KIND_PROBE ? route_matched_probe : route_described;
    if (function->links[0].hook == NULL)
        return route_unobserved;
    if (threads && signature->mode != STRATA_MODE_NONE)
        return route_described;
    bool one_status =
        signature->places[STRATA_ROLE_STATUS] != 0 && signature->places[STRATA_ROLE_REQUEST] == 0;
    return one_status ? route_status : route_plain;
}

void routes_choose(bool followed, bool threads)
{
    for (function_t *const *function = functions; *function != NULL; function++)
        __atomic_store_n(&(*function)->route, route_for(*function, followed, threads),
                         __ATOMIC_RELAXED);
}
