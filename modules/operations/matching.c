/* The calls that are tied to an earlier one by something other than a request: a message, a window
 * or a file. */
#include "events.h"
#include "library.h"

static handle_t message_handle(const MPI_Message *message)
{
    return (handle_t){SPACE_MESSAGE, (intptr_t)*message, message};
}

static const MPI_Message *message_of(const call_t *call)
{
    return STRATA_ARGUMENT_AS(const MPI_Message *, ARGUMENT(call, MESSAGE));
}

int route_matched_probe(const function_t *function, strata_argument_t *arguments)
{
    call_t call;
    call_open(&call, function, arguments);
    call_provide_status(&call);
    int error = call_run(&call, function);

    const int *flag = ARGUMENT_OR(&call, FLAG, const int *, NULL);
    const MPI_Message *message = message_of(&call);
    if (error != MPI_SUCCESS || (flag != NULL && !*flag) || call.public.status == NULL ||
        message == NULL || *message == MPI_MESSAGE_NO_PROC || *message == MPI_MESSAGE_NULL)
        return error;
    record_t *record = registry_new();
    if (record != NULL) {
        strata_description_t *envelope = &record->operation.description;
        envelope->comm = STRATA_ARGUMENT_AS(MPI_Comm, ARGUMENT(&call, COMM));
        envelope->communicator = library.comms != NULL ? library.comms->find(envelope->comm) : NULL;
        library_hold_comm(envelope->communicator);
        envelope->receive.peer = call.public.status->MPI_SOURCE;
        envelope->receive.tag = call.public.status->MPI_TAG;
        registry_add(record, message_handle(message));
    }
    return error;
}

record_t *message_claim(call_t *call)
{
    const MPI_Message *message = message_of(call);
    if (message == NULL || *message == MPI_MESSAGE_NO_PROC)
        return NULL;
    strata_buffer_t *receive = &call->description->receive;
    receive->used = true;
    receive->blocks = 1;
    receive->peer = MPI_ANY_SOURCE;
    receive->tag = MPI_ANY_TAG;
    record_t *record = registry_claim(message_handle(message));
    if (record != NULL) {
        const strata_description_t *envelope = &record->operation.description;
        call->description->comm = envelope->comm;
        call->description->communicator = envelope->communicator;
        receive->peer = envelope->receive.peer;
        receive->tag = envelope->receive.tag;
    }
    return record;
}

void message_settle(const call_t *call, record_t *message)
{
    if (*message_of(call) != MPI_MESSAGE_NULL) {
        registry_unclaim(message);
        return;
    }
    library_release_comm(message->operation.description.communicator);
    registry_remove(message);
}

static void retire(record_t *record, call_t *call, int error)
{
    operation_finished(record, call, error, call->public.status);
    operation_release(record, call);
    registry_remove(record);
}

int route_window_flush(const function_t *function, strata_argument_t *arguments)
{
    call_t call;
    call_open(&call, function, arguments);
    int target = ARGUMENT_OR(&call, TARGET, int, MPI_PROC_NULL);
    handle_t window = {SPACE_WINDOW, (intptr_t)ARGUMENT(&call, WINDOW), NULL};
    record_t *record = registry_claim_all(window, HAS(&call, TARGET) ? &target : NULL);

    int error = call_run(&call, function);
    for (record_t *next = NULL; record != NULL; record = next) {
        next = record->next;
        if (error == MPI_SUCCESS)
            retire(record, &call, error);
        else
            registry_unclaim(record);
    }
    return error;
}

int route_file_end(const function_t *function, strata_argument_t *arguments)
{
    call_t call;
    call_open(&call, function, arguments);
    call_provide_status(&call);
    record_t *record =
        registry_claim((handle_t){SPACE_FILE, (intptr_t)ARGUMENT(&call, FILE), NULL});
    strata_operation_t *operation = (strata_operation_t *)record;
    call.public.operations = &operation;
    call.public.operation_count = 1;

    int error = call_run(&call, function);
    if (record != NULL)
        retire(record, &call, error);
    return error;
}
