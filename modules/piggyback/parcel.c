/* Makes parcels, and keeps them for the next message. */
#include "parcel.h"

#include "modules/operations/lock.h"

#include <limits.h>
#include <stdlib.h>

enum {
    SHELF_BITS = 7,
    ROOMY_PARCELS = 256,
    ROOMY = 64 << 10,
};

static atomic_flag lock = ATOMIC_FLAG_INIT;
static parcel_t *spare;                  /* without a joint */
static parcel_t *shelf[1 << SHELF_BITS]; /* with one, which costs a microsecond to make */
static bool finalizing;

static parcel_t **shelf_place(const strata_message_t *message)
{
    uint64_t key = (uintptr_t)message->address * 31 + (uint64_t)message->bytes;
    return &shelf[key * 0x9e3779b97f4a7c15U >> (64 - SHELF_BITS)];
}

/* Open MPI 4 writes all of a message that is past its eager limit, even if the receive is too
 * short. Room that is never touched costs nothing, and keeps the heap sound until that has been
 * reported. */
static size_t least_room(void)
{
#ifdef OPEN_MPI
    static _Atomic int made;
    if (made < ROOMY_PARCELS && made++ < ROOMY_PARCELS)
        return ROOMY;
#endif
    return LEAST_ROOM;
}

static STRATA_COLD parcel_t *enlarge(parcel_t *parcel, size_t needed)
{
    if (parcel == NULL && (parcel = calloc(1, sizeof(*parcel))) == NULL)
        return NULL;
    parcel->joint = MPI_DATATYPE_NULL;
    parcel->partner = MPI_REQUEST_NULL;
    free(parcel->header);
    size_t least = least_room();
    parcel->room = needed < least ? least : (needed + needed / 2 + 63) / 64 * 64;
    parcel->header = aligned_alloc(64, parcel->room);
    if (parcel->header != NULL)
        return parcel;
    free(parcel);
    return NULL;
}

static inline parcel_t *take_spare(size_t room)
{
    lock_take(&lock);
    parcel_t *parcel = spare;
    if (parcel != NULL)
        spare = parcel->next;
    lock_give(&lock);
    return parcel != NULL && parcel->room >= room ? parcel : enlarge(parcel, room);
}

static void drop_joint(parcel_t *parcel)
{
    if (parcel->joint != MPI_DATATYPE_NULL && !mangles_types(parcel->message.function))
        library.Type_free(&parcel->joint);
    parcel->joint = MPI_DATATYPE_NULL;
    parcel->reusable = false;
}

static inline void give_spare(parcel_t *parcel)
{
    if (parcel->joint != MPI_DATATYPE_NULL)
        drop_joint(parcel);
    lock_take(&lock);
    parcel->next = spare;
    spare = parcel;
    lock_give(&lock);
}

static int create_joint(parcel_t *parcel, MPI_Count count, MPI_Datatype type)
{
    uintptr_t base = (uintptr_t)parcel_base(parcel);
    MPI_Aint places[] = {(MPI_Aint)((uintptr_t)parcel->header - base),
                         (MPI_Aint)((uintptr_t)parcel->message.address - base)};
    /* MPICH packs a struct whose members have one type item by item, ten times slower. */
    MPI_Datatype types[] = {MPI_UINT64_T, type};
    int words = (int)(layout.size / sizeof(uint64_t));
#if MPI_VERSION >= 4
    if (count > INT_MAX)
        return library.Type_create_struct_c(2, (MPI_Count[]){words, count},
                                            (MPI_Count[]){places[0], places[1]}, types,
                                            &parcel->joint);
#endif
    return library.Type_create_struct(2, (int[]){words, (int)count}, places, types, &parcel->joint);
}

static parcel_t *take_from_shelf(const strata_message_t *message)
{
    parcel_t **place = shelf_place(message);
    lock_take(&lock);
    parcel_t *parcel = *place;
    if (parcel != NULL && parcel->message.address == message->address &&
        parcel->message.bytes == message->bytes)
        *place = NULL;
    else
        parcel = NULL;
    lock_give(&lock);
    return parcel;
}

static __attribute__((noinline)) parcel_t *take_joined(const strata_message_t *message,
                                                       MPI_Count count, MPI_Datatype type)
{
    /* A joint on the shelf must not keep a type of the program's alive. */
    bool plain = message->type->predefined && message->type->contiguous;
    bool reusable = plain && message->bytes <= INT_MAX && !mangles_types(message->function);
    parcel_t *parcel = reusable ? take_from_shelf(message) : NULL;
    if (parcel == NULL && (parcel = take_spare(layout.size)) == NULL)
        return NULL;
    parcel->message = *message;
    if (parcel->joint != MPI_DATATYPE_NULL)
        return parcel;

    int error = reusable ? create_joint(parcel, message->bytes, MPI_BYTE)
                         : create_joint(parcel, count, type);
    if (error != MPI_SUCCESS || library.Type_commit(&parcel->joint) != MPI_SUCCESS) {
        give_spare(parcel);
        return NULL;
    }
    parcel->reusable = reusable;
    return parcel;
}

parcel_t *parcel_take(const strata_message_t *message, MPI_Count count, MPI_Datatype type)
{
    parcel_t *parcel;
    if (message->copied || message->partitions > 0) {
        parcel = take_spare(layout.size + (message->copied ? (size_t)message->bytes : 0));
        if (parcel != NULL)
            parcel->message = *message;
    } else {
        parcel = take_joined(message, count, type);
    }
    if (parcel == NULL)
        return NULL;
    parcel->message.header = (const char *)parcel->header;
    if (message->type != NULL && !message->type->predefined)
        provider.datatypes->hold(message->type);
    if (message->comm != provider.world)
        provider.comms->hold(message->comm);
    return parcel;
}

static inline void let_go(const strata_message_t *message)
{
    if (message->type != NULL && !message->type->predefined)
        provider.datatypes->release(message->type);
    if (message->comm != provider.world)
        provider.comms->release(message->comm);
}

void parcel_give(parcel_t *parcel)
{
    if (parcel == NULL)
        return;
    let_go(&parcel->message);
    if (parcel->reusable && !finalizing) {
        parcel_t **place = shelf_place(&parcel->message), *newer = parcel;
        lock_take(&lock);
        parcel = *place;
        *place = newer;
        lock_give(&lock);
    }
    if (parcel != NULL)
        give_spare(parcel);
}

void parcel_abandon(parcel_t *parcel)
{
    static parcel_t *abandoned; /* so that leak checkers can reach them */
    if (parcel == NULL)
        return;
    let_go(&parcel->message);
    drop_joint(parcel);
    lock_take(&lock);
    parcel->next = abandoned;
    abandoned = parcel;
    lock_give(&lock);
}

void parcels_finalize(void)
{
    finalizing = true;
    for (size_t i = 0; i < sizeof(shelf) / sizeof(shelf[0]); i++) {
        if (shelf[i] != NULL)
            give_spare(shelf[i]);
        shelf[i] = NULL;
    }
}
