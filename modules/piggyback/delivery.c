/* Unloads what has arrived, and reloads persistent requests. */
#include "delivery.h"

bool delivery_despite(int error)
{
    int class = MPI_ERR_UNKNOWN;
    library.Error_class(error, &class);
    return class == MPI_ERR_TRUNCATE;
}

static STRATA_COLD bool mend(const parcel_t *parcel, const MPI_Status *status)
{
    bool counted = status != NULL && !is_unsound(parcel->message.function);
    return header_mend(parcel->header, counted ? strata_status_bytes(status) : -1);
}

static STRATA_COLD void drop(const parcel_t *parcel)
{
    /* With one buffer for both sides, the header may still be the one that was sent. */
    const strata_signature_t *function = parcel->message.function;
    if (function->places[STRATA_ROLE_SEND_BUFFER] != function->places[STRATA_ROLE_RECEIVE_BUFFER])
        header_tell_dropped(parcel->header, &parcel->message);
    else
        posts_note_loss();
}

static inline strata_arrival_t unload(const parcel_t *parcel, bool failed, MPI_Status *status)
{
    const strata_message_t *message = &parcel->message;
    strata_arrival_t arrival = {.bytes = status != NULL ? strata_status_bytes(status) : 0,
                                .status = status};
    bool whole = header_is_whole(parcel->header);
    if (strata_unlikely(!whole) && !failed) {
        whole = mend(parcel, status);
        arrival.delivery = whole ? STRATA_DELIVERY_MENDED : STRATA_DELIVERY_DAMAGED;
    }
    if (strata_unlikely(!whole))
        posts_note_loss();
    /* The status has the upper bits, unless it is wrong, as that of MPICH 4.0's MPI_Isendrecv. */
    if (whole && (uint32_t)arrival.bytes != parcel->header->length)
        arrival.bytes = parcel->header->length;

    /* Open MPI's MPI_Waitall keeps quiet about a persistent receive that was truncated. */
    if (failed || (whole && arrival.bytes > message->bytes)) {
        arrival.delivery = STRATA_DELIVERY_FAILED;
        if (whole)
            drop(parcel);
    }

    /* Of a truncated message, a library delivers what fits, the header with it, or else nothing. */
    MPI_Count bytes = arrival.bytes < message->bytes ? arrival.bytes : message->bytes;
    if (message->copied && bytes > 0 && (whole || !failed))
        memcpy(message->address, parcel_copy(parcel), (size_t)bytes);
    return arrival;
}

strata_arrival_t delivery_unload(const parcel_t *parcel, bool failed, MPI_Status *status)
{
    return unload(parcel, failed, status);
}

void delivery_complete(const parcel_t *parcel, bool failed, MPI_Status *status,
                       const strata_call_t *call)
{
    strata_arrival_t arrival = unload(parcel, failed, status);
    arrival.status_wanted = !call->status_ignored;
    header_tell_received(parcel->header, &parcel->message, &arrival);
}

unsigned delivery_events_for(const strata_signature_t *function)
{
    if (function->mode == STRATA_MODE_BLOCKING || function->kind < STRATA_KIND_SEND ||
        function->kind > STRATA_KIND_SENDRECV)
        return 0;
    return (function->mode == STRATA_MODE_PERSISTENT ? STRATA_EVENT_STARTING : 0) |
           (function->kind != STRATA_KIND_SEND ? STRATA_EVENT_STATUS : 0) | STRATA_EVENT_COMPLETED |
           STRATA_EVENT_RELEASED;
}

static bool has_arrived(const strata_operation_t *operation)
{
    return operation->outcome == STRATA_OUTCOME_DONE ||
           (operation->outcome == STRATA_OUTCOME_FAILED && delivery_despite(operation->error));
}

static void complete(const strata_operation_t *operation, const strata_call_t *call,
                     const cargo_t *cargo)
{
    bool done = operation->outcome == STRATA_OUTCOME_DONE;
    if (cargo->in != NULL && has_arrived(operation))
        delivery_complete(cargo->in, !done, operation->status, call);
    else if (operation->description.receive.used &&
             (done || operation->outcome == STRATA_OUTCOME_UNKNOWN))
        header_tell_missed();
    if (cargo->out != NULL && done)
        header_tell_sent(cargo->out->header, &cargo->out->message);
}

void delivery_notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                     void *storage)
{
    cargo_t *cargo = storage;
    if (strata_unlikely(operation->function->places[STRATA_ROLE_PARTITIONS] != 0)) {
        partitioned_notify(event, operation, call, cargo);
    } else if (event == STRATA_EVENT_STARTING) {
        if (cargo->out != NULL)
            parcel_load(cargo->out, &cargo->out->message);
        if (cargo->in != NULL)
            parcel_clear(cargo->in);
    } else if (event == STRATA_EVENT_STATUS) {
        if (cargo->in != NULL && has_arrived(operation))
            status_remove_header(operation->status);
    } else if (event == STRATA_EVENT_COMPLETED) {
        complete(operation, call, cargo);
    } else {
        parcel_give(cargo->out);
        parcel_give(cargo->in);
    }
}
