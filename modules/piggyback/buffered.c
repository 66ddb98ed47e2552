/* Attaches a larger buffer than the program's for buffered sends, since each has a header too. */
#include "header.h"
#include "provider.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    ALIGNMENT = 16, /* to which libraries may round up a message */
#ifdef OPEN_MPI
    UNBUFFERED = 64 << 10, /* what fits the transport's eager limit needs no room */
#else
    UNBUFFERED = 0,
#endif
};

typedef struct stand_in {
    struct stand_in *next;
    void *address; /* the program's buffer */
    MPI_Count size;
    _Alignas(max_align_t) char room[];
} stand_in_t;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static stand_in_t *stand_ins;
static _Atomic MPI_Count largest = -1; /* of the program's buffers that we stand in for */
static _Atomic bool unknown_room;      /* one was ever attached as it came */

bool buffered_cannot_fit(MPI_Count bytes)
{
    MPI_Count size = largest;
    return size >= 0 && bytes > size && bytes > UNBUFFERED && !unknown_room;
}

static void measure(void)
{
    MPI_Count size = -1;
    for (const stand_in_t *stand_in = stand_ins; stand_in != NULL; stand_in = stand_in->next)
        size = stand_in->size > size ? stand_in->size : size;
    largest = size;
}

static bool needs_stand_in(const void *address, MPI_Count size)
{
#ifdef MPI_BUFFER_AUTOMATIC
    if (address == MPI_BUFFER_AUTOMATIC) {
        unknown_room = true;
        return false;
    }
#endif
    return layout.size > 0 && address != NULL && size >= MPI_BSEND_OVERHEAD;
}

/* The buffer and its size are the last two arguments of every form. */
static int attach_hook(strata_call_t *call, const strata_link_t *next)
{
    size_t last = strlen(call->function->parameters) - 1;
    strata_argument_t *arguments = &call->arguments[last - 1];
    void *address = STRATA_ARGUMENT_AS(void *, arguments[0]);
    MPI_Count size = arguments[1], room = 0;
    if (!needs_stand_in(address, size))
        return strata_call_proceed(call, next);

    /* The buffer may be meant for empty messages. Pages that no message reaches cost nothing. */
    bool overflow = __builtin_mul_overflow(size / MPI_BSEND_OVERHEAD,
                                           (MPI_Count)layout.size + ALIGNMENT, &room) ||
                    __builtin_add_overflow(room, size, &room);
    if (call->function->parameters[last] == STRATA_PARAMETER_INT && room > INT_MAX)
        room = INT_MAX;
    stand_in_t *stand_in = overflow ? NULL : malloc(sizeof(*stand_in) + (size_t)room);
    if (stand_in == NULL) {
        unknown_room = true;
        return strata_call_proceed(call, next);
    }
    arguments[0] = (intptr_t)stand_in->room;
    arguments[1] = room;
    int error = strata_call_proceed(call, next);
    arguments[0] = (intptr_t)address;
    arguments[1] = size;
    if (error != MPI_SUCCESS) {
        free(stand_in);
        return error;
    }
    pthread_mutex_lock(&lock);
    *stand_in = (stand_in_t){stand_ins, address, size};
    stand_ins = stand_in;
    measure();
    pthread_mutex_unlock(&lock);
    return error;
}

static stand_in_t *take_stand_in(const void *room)
{
    pthread_mutex_lock(&lock);
    stand_in_t **place = &stand_ins;
    while (*place != NULL && (*place)->room != room)
        place = &(*place)->next;
    stand_in_t *stand_in = *place;
    if (stand_in != NULL)
        *place = stand_in->next;
    measure();
    pthread_mutex_unlock(&lock);
    return stand_in;
}

static int detach_hook(strata_call_t *call, const strata_link_t *next)
{
    size_t last = strlen(call->function->parameters) - 1;
    void **address = STRATA_ARGUMENT_AS(void **, call->arguments[last - 1]);
    void *size = STRATA_ARGUMENT_AS(void *, call->arguments[last]);
    int error = strata_call_proceed(call, next);
    stand_in_t *stand_in =
        error == MPI_SUCCESS && address != NULL && size != NULL ? take_stand_in(*address) : NULL;
    if (stand_in == NULL)
        return error;
    *address = stand_in->address;
    if (call->function->parameters[last] == 'I')
        *(int *)size = (int)stand_in->size;
    else
        *(MPI_Count *)size = stand_in->size;
    free(stand_in);
    return error;
}

strata_call_hook_t buffered_hook_for(const strata_signature_t *function)
{
    if (strstr(function->name, "Buffer_attach") || strstr(function->name, "_attach_buffer"))
        return attach_hook;
    if (strstr(function->name, "Buffer_detach") || strstr(function->name, "_detach_buffer"))
        return detach_hook;
    return NULL;
}
