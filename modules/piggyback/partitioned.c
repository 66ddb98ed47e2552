/* A partitioned message has no place for a header, so that travels as a partitioned message of its
 * own on the twin. Such requests are matched in the order of their creation, which pairs them. */
#include "channel.h"
#include "delivery.h"

#if MPI_VERSION >= 4

static int create_partner(parcel_t *parcel, MPI_Comm twin)
{
    const strata_message_t *message = &parcel->message;
    MPI_Count size = (MPI_Count)layout.size;
    if (message->function->kind == STRATA_KIND_SEND)
        return library.Psend_init(parcel->header, 1, size, MPI_BYTE, message->peer, message->tag,
                                  twin, MPI_INFO_NULL, &parcel->partner);
    return library.Precv_init(parcel->header, 1, size, MPI_BYTE, message->peer, message->tag, twin,
                              MPI_INFO_NULL, &parcel->partner);
}

static int create_hook(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    if (error != MPI_SUCCESS || call->operation_count == 0)
        return error;
    strata_operation_t *operation = call->operations[0];
    const strata_description_t *description = &operation->description;
    bool sends = call->function->kind == STRATA_KIND_SEND;
    const strata_buffer_t *buffer = sends ? &description->send : &description->receive;
    const strata_comm_t *comm = description->communicator;
    MPI_Comm twin = channel_carries(comm) ? channel_twin(comm) : MPI_COMM_NULL;
    if (twin == MPI_COMM_NULL || buffer->peer < 0 || buffer->blocks <= 0)
        return error;

    const strata_type_t *type = buffer->count > 0 ? provider.datatypes->learn(buffer->type) : NULL;
    strata_message_t message = {.function = call->function,
                                .operation = operation,
                                .comm = comm,
                                .type = type != NULL && type->size > 0 ? type : NULL,
                                .address = buffer->address,
                                .bytes = type ? buffer->blocks * buffer->count * type->size : 0,
                                .partitions = buffer->blocks,
                                .peer = buffer->peer,
                                .tag = buffer->tag};
    parcel_t *parcel = parcel_take(&message, 0, MPI_DATATYPE_NULL);
    error = parcel != NULL ? create_partner(parcel, twin) : MPI_ERR_NO_MEM;
    if (error == MPI_SUCCESS) {
        *(sends ? &cargo_of(operation)->out : &cargo_of(operation)->in) = parcel;
        return error;
    }
    /* The peer would wait for the header for ever. */
    parcel_give(parcel);
    library.Comm_call_errhandler(description->comm, error);
    return error;
}

/* The header leaves before the last partition, so no receiver waits for it alone. */
static int ready_hook(strata_call_t *call, const strata_link_t *next)
{
    const strata_operation_t *operation = call->operation_count > 0 ? call->operations[0] : NULL;
    parcel_t *parcel = operation != NULL ? cargo_of(operation)->out : NULL;
    if (parcel == NULL || !parcel->partner_active)
        return strata_call_proceed(call, next);
    int count = strata_ready_count(call, parcel->message.partitions);
    if (count > 0 &&
        atomic_fetch_add(&parcel->ready, count) + count == parcel->message.partitions) {
        header_fill(parcel->header, &parcel->message);
        library.Pready(0, parcel->partner);
    }
    return strata_call_proceed(call, next);
}

strata_call_hook_t partitioned_hook_for(const strata_signature_t *function)
{
    if (function->places[STRATA_ROLE_PARTITIONS] != 0)
        return create_hook;
    return strstr(function->name, "_Pready") != NULL ? ready_hook : NULL;
}

static void complete(parcel_t *parcel, const strata_operation_t *operation,
                     const strata_call_t *call)
{
    const strata_message_t *message = &parcel->message;
    bool sends = message->function->kind == STRATA_KIND_SEND;
    /* MPICH completes a send of no bytes, and one whose partitions were readied twice, early. */
    if (sends && parcel->ready < message->partitions) {
        header_fill(parcel->header, message);
        library.Pready(0, parcel->partner);
    }
    library.Wait(&parcel->partner, MPI_STATUS_IGNORE);
    parcel->partner_active = false;
    bool done = operation->outcome == STRATA_OUTCOME_DONE;
    if (!sends)
        delivery_complete(parcel, !done, operation->status, call);
    else if (done)
        header_tell_sent(parcel->header, message);
}

void partitioned_notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                        cargo_t *cargo)
{
    parcel_t *parcel = cargo->out != NULL ? cargo->out : cargo->in;
    if (parcel == NULL) {
        if (event == STRATA_EVENT_COMPLETED && operation->description.receive.used)
            header_tell_missed();
    } else if (event == STRATA_EVENT_STARTING && !parcel->partner_active) {
        parcel_clear(parcel);
        parcel->ready = 0;
        parcel->partner_active = library.Start(&parcel->partner) == MPI_SUCCESS;
    } else if (event == STRATA_EVENT_COMPLETED && parcel->partner_active &&
               call->function->kind == STRATA_KIND_WAIT) {
        complete(parcel, operation, call);
    } else if (event == STRATA_EVENT_RELEASED && parcel->partner_active) {
        parcel_abandon(parcel);
    } else if (event == STRATA_EVENT_RELEASED) {
        library.Request_free(&parcel->partner);
        parcel_give(parcel);
    }
}

#else

strata_call_hook_t partitioned_hook_for(const strata_signature_t *function)
{
    (void)function;
    return NULL;
}

void partitioned_notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                        cargo_t *cargo)
{
    (void)event, (void)operation, (void)call, (void)cargo;
}

#endif
