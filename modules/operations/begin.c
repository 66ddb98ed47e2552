/* The calls that create an operation which some module follows. */
#include "events.h"
#include "library.h"

#include <alloca.h>
#include <stdlib.h>
#include <string.h>

static size_t padded(size_t size)
{
    return (size + sizeof(MPI_Count) - 1) / sizeof(MPI_Count) * sizeof(MPI_Count);
}

static const void *copy_array(const void *items, int count, size_t width, char **room)
{
    if (items == NULL)
        return NULL;
    const void *copy = memcpy(*room, items, (size_t)count * width);
    *room += padded((size_t)count * width);
    return copy;
}

static void copy_arrays(strata_buffer_t *buffer, char **room)
{
    strata_integers_t *counts = &buffer->counts, *displacements = &buffer->displacements;
    counts->items = copy_array(counts->items, buffer->blocks, counts->width, room);
    displacements->items =
        copy_array(displacements->items, buffer->blocks, displacements->width, room);
    buffer->types = copy_array(buffer->types, buffer->blocks, sizeof(MPI_Datatype), room);
}

/* The program must keep its arrays until the operation ends, but a Fortran binding passes
 * translations that it frees at once. */
static void keep_arrays(record_t *record)
{
    strata_description_t *description = &record->operation.description;
    if (description->send.counts.items == NULL && description->receive.counts.items == NULL)
        return;
    size_t blocks = (size_t)description->send.blocks + (size_t)description->receive.blocks;
    size_t size = 3 * sizeof(MPI_Count) * blocks;
    if (size > record->arrays_size) {
        char *larger = realloc(record->arrays, size);
        if (larger == NULL) {
            description->send.blocks = description->receive.blocks = 0;
            return;
        }
        record->arrays = larger;
        record->arrays_size = size;
    }
    char *room = record->arrays;
    copy_arrays(&description->send, &room);
    copy_arrays(&description->receive, &room);
}

static handle_t handle_of(const call_t *call)
{
    if (call->public.function->mode == STRATA_MODE_EPOCH)
        return (handle_t){SPACE_WINDOW, (intptr_t)call->description->window, NULL};
    if (call->public.function->mode == STRATA_MODE_SPLIT)
        return (handle_t){SPACE_FILE, (intptr_t)call->description->file, NULL};
    const MPI_Request *request = STRATA_ARGUMENT_AS(const MPI_Request *, ARGUMENT(call, REQUEST));
    return (handle_t){SPACE_REQUEST, (intptr_t)(request ? *request : MPI_REQUEST_NULL), request};
}

/* Everything up to the library's answer. `slot` holds the operation for as long as `call` lives. */
static int run_creating(const function_t *function, call_t *call, strata_operation_t *const *slot)
{
    record_t *record = (record_t *)*slot;
    call->public.operations = slot;
    call->public.operation_count = 1;
    call_describe_into(call, &record->operation.description);
    record_t *message = HAS(call, MESSAGE) ? message_claim(call) : NULL;
    library_hold_comm(record->operation.description.communicator);

    operation_create(record, call);
    if (function->signature.mode != STRATA_MODE_PERSISTENT)
        operation_starting(record, call);
    int error = call_run(call, function);
    if (message != NULL)
        message_settle(call, message);
    if (error == MPI_SUCCESS)
        call_resolve(&call->public);
    return error;
}

int route_blocking(const function_t *function, strata_argument_t *arguments)
{
    call_t call;
    call_open(&call, function, arguments);
    if (HAS(&call, STATUS))
        call_provide_status(&call);
    record_t *record = alloca(record_size);
    strata_operation_t *operation = &record->operation;

    int error = run_creating(function, &call, &operation);
    operation_started(record, &call, error);
    operation_finished(record, &call, error, call.public.status);
    operation_release(record, &call);
    return error;
}

int route_lasting(const function_t *function, strata_argument_t *arguments)
{
    call_t call;
    call_open(&call, function, arguments);
    record_t *record = registry_new();
    if (record == NULL)
        return call_run(&call, function);
    strata_operation_t *operation = &record->operation;

    int error = run_creating(function, &call, &operation);
    handle_t handle = {SPACE_REQUEST, (intptr_t)MPI_REQUEST_NULL, NULL};
    if (error == MPI_SUCCESS) {
        keep_arrays(record);
        handle = handle_of(&call);
    }
    if (handle.space == SPACE_REQUEST)
        operation->request = STRATA_ARGUMENT_AS(MPI_Request, handle.value);
    if (function->signature.mode != STRATA_MODE_PERSISTENT)
        operation_started(record, &call, error);

    /* Nothing will ask for an operation with a null request, or for one with no target. */
    bool lasts = handle.space == SPACE_REQUEST  ? operation->request != MPI_REQUEST_NULL
                 : handle.space == SPACE_WINDOW ? operation->description.target != MPI_PROC_NULL
                                                : true;
    if (lasts) {
        registry_add(record, handle);
    } else {
        operation_finished(record, &call, error, NULL);
        operation_release(record, &call);
        registry_discard(record);
    }
    return error;
}
