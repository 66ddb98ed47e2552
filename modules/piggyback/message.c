/* Swaps the buffers of sends and receives for parcels, and takes the header out of probes. */
#include "channel.h"
#include "delivery.h"
#include "orphans.h"

#include <limits.h>

#define INLINE static inline __attribute__((always_inline))

/* The arguments of one side of a call, where they lie. */
typedef struct side {
    strata_argument_t *buffer, *count, *type;
    strata_argument_t saved[3];
    strata_message_t message;
} side_t;

typedef enum verdict {
    VERDICT_IDLE,    /* no message: the call has no such side, or its peer is MPI_PROC_NULL */
    VERDICT_SOUND,   /* as far as the buffer goes */
    VERDICT_REFUSED, /* the library will say why, if it gets the program's own arguments */
} verdict_t;

/* A parcel would hide what is wrong with a buffer, and libraries differ in what they take. So ours
 * is asked, in a call that moves nothing and runs no handler. */
static STRATA_COLD bool library_accepts(side_t *side, bool sends)
{
    strata_message_t *message = &side->message;
    MPI_Datatype type = STRATA_ARGUMENT_AS(MPI_Datatype, *side->type);
    if (*side->count < 0)
        return false;
    int count = *side->count < INT_MAX ? (int)*side->count : INT_MAX, error = MPI_SUCCESS;
    if (provider.trial != MPI_COMM_NULL)
        error = sends
                    ? library.Send(message->address, count, type, MPI_PROC_NULL, 0, provider.trial)
                    : library.Recv(message->address, count, type, MPI_PROC_NULL, 0, provider.trial,
                                   MPI_STATUS_IGNORE);
    if (error == MPI_SUCCESS)
        message->type = count > 0 ? provider.datatypes->learn(type) : NULL;
    return error == MPI_SUCCESS && (count == 0 || message->type != NULL);
}

/* Nothing is read from the buffer of a call that cannot succeed. */
INLINE bool has_bad_envelope(const strata_message_t *message, bool sends)
{
    if (message->tag < 0 && (sends || message->tag != MPI_ANY_TAG))
        return true;
    if (message->peer < 0)
        return sends || message->peer != MPI_ANY_SOURCE;
    return message->comm != NULL && message->peer >= message->comm->peers->size;
}

/* `matched` describes the message of a matched receive. */
INLINE verdict_t read_side(strata_call_t *call, const strata_comm_t *comm,
                           const strata_buffer_t *matched, bool sends, side_t *side)
{
    const uint8_t *places =
        &call->function->places[sends ? STRATA_ROLE_SEND_BUFFER : STRATA_ROLE_RECEIVE_BUFFER];
    strata_argument_t *arguments = call->arguments;
    strata_message_t *message = &side->message;
    side->buffer = &arguments[places[STRATA_ROLE_SEND_BUFFER] - 1];
    side->count = &arguments[places[STRATA_ROLE_SEND_COUNT] - 1];
    side->type = &arguments[places[STRATA_ROLE_SEND_TYPE] - 1];
    message->peer = matched ? matched->peer : (int)arguments[places[STRATA_ROLE_SEND_PEER] - 1];
    message->tag = matched ? matched->tag : (int)arguments[places[STRATA_ROLE_SEND_TAG] - 1];
    message->comm = comm;
    if (message->peer == MPI_PROC_NULL)
        return VERDICT_IDLE;
    if (has_bad_envelope(message, sends))
        return VERDICT_REFUSED;

    message->function = call->function;
    message->operation = call->function->mode != STRATA_MODE_BLOCKING && call->operation_count > 0
                             ? call->operations[0]
                             : NULL;
    message->partitions = 0;
    message->address = STRATA_ARGUMENT_AS(void *, *side->buffer);
    message->type = provider.datatypes->find(STRATA_ARGUMENT_AS(MPI_Datatype, *side->type));
    if (strata_unlikely(message->type == NULL || *side->count < 0 || message->address == NULL) &&
        !library_accepts(side, sends))
        return VERDICT_REFUSED;
    message->bytes = message->type != NULL ? *side->count * message->type->size : 0;
    if (message->bytes == 0)
        message->type = NULL;
    /* A derived type must reach the library, or its faults with such types would stay hidden. */
    uint64_t limit = is_unsound(call->function) ? COPY_LIMIT : provider.config.copy;
    message->copied =
        message->type == NULL || (message->type->predefined && message->type->contiguous &&
                                  (uint64_t)message->bytes <= limit);
    return VERDICT_SOUND;
}

INLINE parcel_t *take_parcel(const side_t *side)
{
    return parcel_take(&side->message, *side->count, STRATA_ARGUMENT_AS(MPI_Datatype, *side->type));
}

INLINE void swap_in(side_t *side, const parcel_t *parcel)
{
    side->saved[0] = *side->buffer;
    side->saved[1] = *side->count;
    side->saved[2] = *side->type;
    bool copied = side->message.copied;
    *side->buffer = (intptr_t)parcel_base(parcel);
    *side->count = copied ? (MPI_Count)layout.size + side->message.bytes : 1;
    *side->type = (intptr_t)(copied ? MPI_BYTE : parcel->joint);
}

INLINE void swap_out(const side_t *side)
{
    *side->buffer = side->saved[0];
    *side->count = side->saved[1];
    *side->type = side->saved[2];
}

static STRATA_COLD int fail(const strata_comm_t *comm, int error, cargo_t cargo)
{
    parcel_give(cargo.out);
    parcel_give(cargo.in);
    library.Comm_call_errhandler(comm != NULL ? comm->handle : MPI_COMM_WORLD, error);
    return error;
}

static __attribute__((noinline)) int pass_bare(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    orphans_deliver();
    if (error == MPI_SUCCESS && call->function->mode == STRATA_MODE_BLOCKING &&
        provider.operations->describe(call)->receive.used)
        header_tell_missed();
    return error;
}

INLINE void finish_blocking(const strata_call_t *call, cargo_t cargo, int error)
{
    orphans_deliver();
    if (cargo.in != NULL && (error == MPI_SUCCESS || delivery_despite(error))) {
        if (call->status != NULL)
            status_remove_header(call->status);
        delivery_complete(cargo.in, error != MPI_SUCCESS, call->status, call);
    }
    if (cargo.out != NULL && error == MPI_SUCCESS)
        header_tell_sent(cargo.out->header, &cargo.out->message);
    if (cargo.out != NULL)
        parcel_give(cargo.out);
    if (cargo.in != NULL)
        parcel_give(cargo.in);
}

/* Either side is NULL if it has no message. */
INLINE int ship(strata_call_t *call, const strata_link_t *next, side_t *out, side_t *in)
{
    const strata_signature_t *function = call->function;
    const strata_message_t *message = out != NULL ? &out->message : &in->message;
    bool shared = out != NULL && in != NULL && out->buffer == in->buffer;
    bool starts = function->mode != STRATA_MODE_PERSISTENT;
    if (out != NULL && (function->traits & STRATA_TRAIT_BUFFERED) && starts &&
        buffered_cannot_fit(message->bytes))
        return fail(message->comm, MPI_ERR_BUFFER, (cargo_t){0});

    cargo_t cargo = {out != NULL && !shared ? take_parcel(out) : NULL,
                     in != NULL ? take_parcel(in) : NULL};
    if ((out != NULL && !shared && cargo.out == NULL) || (in != NULL && cargo.in == NULL) ||
        (function->mode != STRATA_MODE_BLOCKING && message->operation == NULL))
        return fail(message->comm, MPI_ERR_NO_MEM, cargo);
    if (in != NULL) {
        parcel_clear(cargo.in);
        swap_in(in, cargo.in);
    }
    if (out != NULL && starts) {
        parcel_t *parcel = shared ? cargo.in : cargo.out;
        out->message.header = parcel->message.header;
        parcel_load(parcel, message);
    }
    if (cargo.out != NULL)
        swap_in(out, cargo.out);

    int error = strata_call_proceed(call, next);
    if (cargo.out != NULL)
        swap_out(out);
    if (in != NULL)
        swap_out(in);
    if (message->operation != NULL)
        *cargo_of(message->operation) = cargo;
    else
        finish_blocking(call, cargo, error);
    return error;
}

INLINE int carry(strata_call_t *call, const strata_link_t *next, bool sends, bool receives)
{
    MPI_Comm handle = STRATA_ARGUMENT_AS(MPI_Comm, ARGUMENT(call, COMM));
    const strata_comm_t *comm = channel_find(handle);
    if (!channel_carries(comm) || handle == MPI_COMM_NULL)
        return pass_bare(call, next);
    side_t out, in;
    verdict_t sending = sends ? read_side(call, comm, NULL, true, &out) : VERDICT_IDLE;
    verdict_t receiving = receives ? read_side(call, comm, NULL, false, &in) : VERDICT_IDLE;
    if (sending == VERDICT_REFUSED || receiving == VERDICT_REFUSED ||
        (sending == VERDICT_IDLE && receiving == VERDICT_IDLE))
        return strata_call_proceed(call, next);
    return ship(call, next, sending == VERDICT_SOUND ? &out : NULL,
                receiving == VERDICT_SOUND ? &in : NULL);
}

static int send_hook(strata_call_t *call, const strata_link_t *next)
{
    return carry(call, next, true, false);
}

static int receive_hook(strata_call_t *call, const strata_link_t *next)
{
    return carry(call, next, false, true);
}

static int exchange_hook(strata_call_t *call, const strata_link_t *next)
{
    return carry(call, next, true, true);
}

static int matched_hook(strata_call_t *call, const strata_link_t *next)
{
    const strata_description_t *description = provider.operations->describe(call);
    const strata_comm_t *comm = description->communicator;
    side_t in;
    if (!channel_carries(comm))
        return pass_bare(call, next);
    if (read_side(call, comm, &description->receive, false, &in) != VERDICT_SOUND)
        return strata_call_proceed(call, next);
    return ship(call, next, NULL, &in);
}

static int probe_hook(strata_call_t *call, const strata_link_t *next)
{
    const strata_comm_t *comm = channel_find(STRATA_ARGUMENT_AS(MPI_Comm, ARGUMENT(call, COMM)));
    bool carries = channel_carries(comm);
    int error = strata_call_proceed(call, next);
    orphans_deliver();
    if (error != MPI_SUCCESS || !carries || call->status == NULL)
        return error;
    if (call->function->traits & STRATA_TRAIT_POLLS) {
        const int *found = STRATA_ARGUMENT_AS(const int *, ARGUMENT(call, FLAG));
        if (found == NULL || !*found)
            return error;
    }
    status_remove_header(call->status);
    return error;
}

strata_call_hook_t message_hook_for(const strata_signature_t *function)
{
    switch (function->kind) {
    case STRATA_KIND_SEND:
        return send_hook;
    case STRATA_KIND_RECEIVE:
        return function->places[STRATA_ROLE_MESSAGE] != 0 ? matched_hook : receive_hook;
    case STRATA_KIND_SENDRECV:
        return exchange_hook;
    case STRATA_KIND_PROBE:
        return probe_hook;
    default:
        return NULL;
    }
}
