/* Faults in data: a message that is lost, sent twice, or wrong in one bit. */
#include "inject.h"

#include <limits.h>
#include <stdlib.h>
#include <strata/chain.h>
#include <sys/mman.h>

enum {
    PURPOSE_BIT = 2, /* plus the occurrence */
    ROOM_HEAD = 64,
};

#define QUIET(name) ((__typeof__(&MPI_##name))strata_function_quiet(inject.self, "MPI_" #name))

static bool is_message(const strata_signature_t *function)
{
    return (function->kind == STRATA_KIND_SEND || function->kind == STRATA_KIND_SENDRECV) &&
           function->mode != STRATA_MODE_PERSISTENT;
}

static bool is_blocking_collective(const strata_signature_t *function)
{
    return function->kind >= STRATA_KIND_BARRIER && function->kind <= STRATA_KIND_EXSCAN &&
           function->mode == STRATA_MODE_BLOCKING;
}

/* Whether every rank that makes the call gets data from it. */
static bool always_receives(strata_call_t *call)
{
    const strata_signature_t *function = call->function;
    const strata_buffer_t *receive = &inject.operations->describe(call)->receive;
    if (function->mode != STRATA_MODE_BLOCKING || receive->count <= 0)
        return false;
    if (function->kind == STRATA_KIND_RECEIVE || function->kind == STRATA_KIND_SENDRECV)
        return receive->used;
    return function->kind == STRATA_KIND_BCAST || function->kind == STRATA_KIND_ALLREDUCE ||
           function->kind == STRATA_KIND_ALLGATHER || function->kind == STRATA_KIND_ALLTOALL ||
           function->kind == STRATA_KIND_SCAN;
}

bool message_suits(strata_call_t *call)
{
    const inject_config_t *config = inject.config;
    fault_t fault = (fault_t)config->fault;
    if (fault != FAULT_DROP && fault != FAULT_REPEAT && fault != FAULT_FLIP)
        return true;
    if (fault == FAULT_FLIP && config->after)
        return always_receives(call);
    if (!is_message(call->function))
        return fault != FAULT_FLIP && config->calls.count > 0 &&
               is_blocking_collective(call->function);
    const strata_buffer_t *send = &inject.operations->describe(call)->send;
    return send->peer != MPI_PROC_NULL && (fault != FAULT_FLIP || send->count > 0);
}

/* Proceeds with another value of one argument, if the call has it. */
static int proceed_with(strata_call_t *call, const strata_link_t *next, strata_role_t role,
                        strata_argument_t value)
{
    strata_argument_t unused = 0, *argument = strata_call_argument(call, role);
    if (argument == NULL)
        argument = &unused;
    strata_argument_t given = *argument;
    *argument = value;
    int error = strata_call_proceed(call, next);
    *argument = given;
    return error;
}

int message_drop(strata_call_t *call, const strata_link_t *next)
{
    if (!is_message(call->function))
        return MPI_SUCCESS;
    return proceed_with(call, next, STRATA_ROLE_SEND_PEER, MPI_PROC_NULL);
}

/* The program gets the second request, which keeps its buffer alive for both. */
int message_repeat(strata_call_t *call, const strata_link_t *next)
{
    int error = proceed_with(call, next, STRATA_ROLE_RECEIVE_PEER, MPI_PROC_NULL);
    if (error == MPI_SUCCESS && call->function->mode == STRATA_MODE_NONBLOCKING)
        error = PMPI_Request_free(
            STRATA_ARGUMENT_AS(MPI_Request *, *strata_call_argument(call, STRATA_ROLE_REQUEST)));
    return error == MPI_SUCCESS ? strata_call_proceed(call, next) : error;
}

/* Some elements of a datatype. */
typedef struct data {
    char *address;
    MPI_Count count;
    MPI_Datatype type;
    MPI_Count size, extent, true_start, true_extent;
} data_t;

static data_t data_of(const strata_buffer_t *buffer)
{
    data_t data = {.count = buffer->count, .type = buffer->type};
    MPI_Count start;
    QUIET(Type_size_x)(data.type, &data.size);
    QUIET(Type_get_extent_x)(data.type, &start, &data.extent);
    QUIET(Type_get_true_extent_x)(data.type, &data.true_start, &data.true_extent);
    data.address = (char *)buffer->address + buffer->start * data.extent;
    return data;
}

/* Copies elements to the same places at `to`, and flips a bit of their packed form unless that is
 * negative. */
static bool transfer(const data_t *data, MPI_Count first, MPI_Count count, char *to, MPI_Count bit)
{
    MPI_Count bytes = count * data->size, skip = first * data->extent;
    unsigned char *packed = bytes <= INT_MAX ? malloc((size_t)bytes) : NULL;
    int written = 0, read = 0;
    bool done = packed != NULL && QUIET(Pack)(data->address + skip, (int)count, data->type, packed,
                                              (int)bytes, &written, MPI_COMM_SELF) == MPI_SUCCESS;
    if (done && bit >= 0)
        packed[bit / CHAR_BIT] ^= (unsigned char)(1U << bit % CHAR_BIT);
    done = done && QUIET(Unpack)(packed, written, &read, to + skip, (int)count, data->type,
                                 MPI_COMM_SELF) == MPI_SUCCESS;
    free(packed);
    return done;
}

/* Flips one of the first `bytes` bytes, of the data or of its copy at `to`. */
static bool flip(const data_t *data, MPI_Count bytes, char *to, uint64_t occurrence)
{
    if (bytes <= 0 || data->size <= 0)
        return false;
    MPI_Count bits = data->size * CHAR_BIT;
    MPI_Count bit = (MPI_Count)choice_seeded(PURPOSE_BIT + occurrence, (uint64_t)bytes * CHAR_BIT);
    return transfer(data, bit / bits, 1, to, bit % bits);
}

static void admit_failure(const strata_call_t *call)
{
    strata_warn(inject.self, "no bit was flipped in %s, whose data is empty or too large",
                call->function->name);
}

/* A datatype may span the heap and the stack, so memory is only taken where it is touched. */
static char *room_reserve(size_t size)
{
    size_t *head = mmap(NULL, ROOM_HEAD + size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (head == MAP_FAILED)
        return NULL;
    *head = ROOM_HEAD + size;
    return (char *)head + ROOM_HEAD;
}

static void room_release(char *room)
{
    if (room != NULL)
        munmap(room - ROOM_HEAD, *(size_t *)(room - ROOM_HEAD));
}

/* The program's buffer may be constant, so the library gets a copy with the same layout. */
int message_flip_sent(strata_call_t *call, const strata_link_t *next, uint64_t occurrence)
{
    data_t data = data_of(&inject.operations->describe(call)->send);
    const uint8_t *places = call->function->places;
    if (places[STRATA_ROLE_SEND_BUFFER] == places[STRATA_ROLE_RECEIVE_BUFFER]) {
        if (!flip(&data, data.count * data.size, data.address, occurrence))
            admit_failure(call);
        return strata_call_proceed(call, next);
    }
    MPI_Count reach = (data.count - 1) * data.extent;
    char *room = data.size > 0 ? room_reserve((size_t)(llabs(reach) + data.true_extent)) : NULL;
    char *copy = (char *)((intptr_t)room - data.true_start - (reach < 0 ? reach : 0));
    if (room == NULL || !transfer(&data, 0, data.count, copy, -1) ||
        !flip(&data, data.count * data.size, copy, occurrence)) {
        admit_failure(call);
        copy = data.address;
    }
    int error = proceed_with(call, next, STRATA_ROLE_SEND_BUFFER, (intptr_t)copy);
    if (call->function->mode == STRATA_MODE_BLOCKING)
        room_release(room);
    else if (call->operation_count > 0)
        *(char **)strata_operation_storage(call->operations[0], inject.storage_key) = room;
    return error;
}

void message_flip_received(strata_call_t *call, uint64_t occurrence)
{
    const strata_buffer_t *receive = &inject.operations->resolve(call)->receive;
    /* The root of a broadcast has the same buffer on the other side. */
    if (!receive->used && call->function->kind == STRATA_KIND_BCAST)
        receive = &inject.operations->resolve(call)->send;
    data_t data = receive->used ? data_of(receive) : (data_t){0};
    MPI_Count bytes =
        call->status != NULL ? strata_status_bytes(call->status) : data.count * data.size;
    if (!flip(&data, bytes, data.address, occurrence))
        admit_failure(call);
}

static unsigned events_for(const strata_signature_t *function)
{
    bool copies = is_message(function) && function->mode == STRATA_MODE_NONBLOCKING;
    return copies ? STRATA_EVENT_COMPLETED : 0;
}

/* If its request was freed, the library may still be reading the copy. */
static void free_copy(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                      void *storage)
{
    (void)event;
    (void)call;
    if (operation->outcome != STRATA_OUTCOME_UNKNOWN)
        room_release(*(char **)storage);
}

strata_status_t message_open(void)
{
    static const strata_observer_t observer = {.size = sizeof(observer),
                                               .events_for = events_for,
                                               .notify = free_copy,
                                               .storage = sizeof(char *)};
    if (inject.config->fault != FAULT_FLIP || inject.config->after)
        return STRATA_OK;
    return inject.operations->observe(inject.self, &observer, &inject.storage_key);
}
