/* Turns a call's arguments into a description, without asking the library or reading an array. */
#include "call.h"
#include "library.h"

#define SIDE(role) (STRATA_ROLE_SEND_##role)

const strata_buffer_t no_buffer = {
    .peer = MPI_PROC_NULL, .type = MPI_DATATYPE_NULL, .type_size = -1};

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

static void describe_arrays(const strata_call_t *call, const uint8_t *places,
                            strata_buffer_t *buffer)
{
    buffer->counts = integers_at(call, places[SIDE(COUNTS)]);
    buffer->displacements = integers_at(call, places[SIDE(DISPLACEMENTS)]);
    buffer->types =
        STRATA_ARGUMENT_AS(const MPI_Datatype *, value_at(call, places[SIDE(TYPES)], 0));
}

/* `places` starts at the side's first role. */
static inline __attribute__((always_inline)) void
describe_side(const call_t *whole, const uint8_t *places, int target, strata_buffer_t *buffer)
{
    const strata_call_t *call = &whole->public;
    *buffer = no_buffer;
    buffer->peer = target;
    if (places[SIDE(PEER)] != 0) {
        buffer->peer = (int)call->arguments[places[SIDE(PEER)] - 1];
        buffer->tag = (int)call->arguments[places[SIDE(TAG)] - 1];
    }
    if (places[SIDE(BUFFER)] == 0)
        return;

    buffer->address = STRATA_ARGUMENT_AS(void *, call->arguments[places[SIDE(BUFFER)] - 1]);
    /* The atomic operations have no count: they are on one element. */
    buffer->count = value_at(call, places[SIDE(COUNT)], HAS(whole, TARGET));
    if (places[SIDE(TYPE)] != 0)
        buffer->type = STRATA_ARGUMENT_AS(MPI_Datatype, call->arguments[places[SIDE(TYPE)] - 1]);
    if (places[SIDE(COUNTS)] != 0)
        describe_arrays(call, places, buffer);

    /* Another thread may free the datatype before this call returns, and then it is too late. */
    if (__atomic_load_n(&library.threads, __ATOMIC_RELAXED))
        buffer->type_size = library.handles->type_size(buffer->type);

    if (buffer->peer != MPI_PROC_NULL || HAS(whole, FILE)) {
        buffer->used = true;
        buffer->blocks = ARGUMENT_OR(whole, PARTITIONS, int, 1);
    }
}

static void describe_window_or_file(const call_t *call, strata_description_t *description)
{
    description->window = ARGUMENT_OR(call, WINDOW, MPI_Win, MPI_WIN_NULL);
    description->file = ARGUMENT_OR(call, FILE, MPI_File, MPI_FILE_NULL);
    description->target = ARGUMENT_OR(call, TARGET, int, MPI_PROC_NULL);
    description->target_type = ARGUMENT_OR(call, TARGET_TYPE, MPI_Datatype, MPI_DATATYPE_NULL);
    description->target_count =
        HAS(call, TARGET_COUNT) ? ARGUMENT(call, TARGET_COUNT) : HAS(call, TARGET_TYPE);
    description->offset = HAS(call, OFFSET) ? ARGUMENT(call, OFFSET) : -1;
}

static const strata_comm_t *identify(const call_t *call, const strata_description_t *description)
{
    if (HAS(call, COMM))
        return library.comms->find(description->comm);
    if (HAS(call, WINDOW))
        return library.comms->of_window(description->window);
    return HAS(call, FILE) ? library.comms->of_file(description->file) : NULL;
}

void call_describe_into(call_t *call, strata_description_t *description)
{
    const strata_signature_t *function = call->public.function;
    description->resolved = false;
    description->inter = false;
    description->op = ARGUMENT_OR(call, OP, MPI_Op, MPI_OP_NULL);
    description->root = ARGUMENT_OR(call, ROOT, int, MPI_PROC_NULL);
    description->comm = ARGUMENT_OR(call, COMM, MPI_Comm, MPI_COMM_NULL);
    description->window = MPI_WIN_NULL;
    description->file = MPI_FILE_NULL;
    description->target = MPI_PROC_NULL;
    description->target_type = MPI_DATATYPE_NULL;
    description->target_count = 0;
    description->offset = -1;
    if (HAS(call, WINDOW) || HAS(call, FILE))
        describe_window_or_file(call, description);
    description->communicator = library.comms != NULL ? identify(call, description) : NULL;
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

const strata_comm_t *call_communicator(strata_call_t *public)
{
    const call_t *call = (call_t *)public;
    if (library.comms == NULL)
        return NULL;
    if (call->description != NULL || !HAS(call, COMM))
        return call_describe(public)->communicator;
    return library.comms->find(STRATA_ARGUMENT_AS(MPI_Comm, ARGUMENT(call, COMM)));
}
