/* Turns a call's arguments into a description, without asking the library or reading an array. */
#include "call.h"
#include "library.h"

#define SIDE(role) (STRATA_ROLE_SEND_##role)

static strata_integers_t integers_at(const strata_call_t *call, int place)
{
    if (place == 0)
        return (strata_integers_t){NULL, 0};
    char letter = call->function->parameters[place - 1];
    size_t width = letter == 'I'   ? sizeof(int)
                   : letter == 'A' ? sizeof(MPI_Aint)
                                   : sizeof(MPI_Count);
    return (strata_integers_t){STRATA_ARGUMENT_AS(const void *, call->arguments[place - 1]), width};
}

static strata_argument_t value_at(const strata_call_t *call, int place, strata_argument_t fallback)
{
    return place != 0 ? call->arguments[place - 1] : fallback;
}

/* `places` starts at the side's first role. */
static void describe_side(const call_t *whole, const uint8_t *places, int target,
                          strata_buffer_t *buffer)
{
    const strata_call_t *call = &whole->public;
    buffer->in_place = false;
    buffer->peer = (int)value_at(call, places[SIDE(PEER)], target);
    buffer->tag = (int)value_at(call, places[SIDE(TAG)], 0);
    buffer->address = STRATA_ARGUMENT_AS(void *, value_at(call, places[SIDE(BUFFER)], 0));
    buffer->start = 0;
    /* The atomic operations have no count: they are on one element. */
    buffer->count = value_at(call, places[SIDE(COUNT)], places[SIDE(BUFFER)] && HAS(whole, TARGET));
    buffer->type = STRATA_ARGUMENT_AS(
        MPI_Datatype, value_at(call, places[SIDE(TYPE)], (intptr_t)MPI_DATATYPE_NULL));
    buffer->counts = integers_at(call, places[SIDE(COUNTS)]);
    buffer->displacements = integers_at(call, places[SIDE(DISPLACEMENTS)]);
    buffer->types =
        STRATA_ARGUMENT_AS(const MPI_Datatype *, value_at(call, places[SIDE(TYPES)], 0));
    buffer->bytes = 0;

    /* Another thread may free the datatype before this call returns, and then it is too late. */
    bool racing = __atomic_load_n(&library.threads, __ATOMIC_RELAXED);
    buffer->type_size = racing ? library.handles->type_size(buffer->type) : -1;

    buffer->used = places[SIDE(BUFFER)] != 0 && (buffer->peer != MPI_PROC_NULL || HAS(whole, FILE));
    buffer->blocks = buffer->used ? ARGUMENT_OR(whole, PARTITIONS, int, 1) : 0;
}

void call_describe_into(call_t *call, strata_description_t *description)
{
    const strata_signature_t *function = call->public.function;
    description->resolved = false;
    description->inter = false;
    description->comm = ARGUMENT_OR(call, COMM, MPI_Comm, MPI_COMM_NULL);
    description->window = ARGUMENT_OR(call, WINDOW, MPI_Win, MPI_WIN_NULL);
    description->file = ARGUMENT_OR(call, FILE, MPI_File, MPI_FILE_NULL);
    description->op = ARGUMENT_OR(call, OP, MPI_Op, MPI_OP_NULL);
    description->root = ARGUMENT_OR(call, ROOT, int, MPI_PROC_NULL);
    description->target = ARGUMENT_OR(call, TARGET, int, MPI_PROC_NULL);
    description->target_type = ARGUMENT_OR(call, TARGET_TYPE, MPI_Datatype, MPI_DATATYPE_NULL);
    description->target_count =
        HAS(call, TARGET_COUNT) ? ARGUMENT(call, TARGET_COUNT) : HAS(call, TARGET_TYPE);
    description->offset = HAS(call, OFFSET) ? ARGUMENT(call, OFFSET) : -1;
    describe_side(call, &function->places[STRATA_ROLE_SEND_BUFFER], description->target,
                  &description->send);
    describe_side(call, &function->places[STRATA_ROLE_RECEIVE_BUFFER], description->target,
                  &description->receive);

    if (function->kind == STRATA_KIND_GET_ACCUMULATE && description->op == MPI_NO_OP) {
        description->send.used = false;
        description->send.blocks = 0;
    }
    call->description = description;
}

const strata_description_t *call_describe(strata_call_t *public)
{
    call_t *call = (call_t *)public;
    if (call->description == NULL)
        call_describe_into(call, &call->room);
    return call->description;
}
