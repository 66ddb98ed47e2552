/* A parcel is what the library gets in the place of the program's buffer: the header followed by a
 * copy of the data, or a datatype that joins the header to the data where it lies. Both give the
 * same bytes, so the two ends of a message choose on their own. */
#ifndef PIGGYBACK_PARCEL_H
#define PIGGYBACK_PARCEL_H

#include "header.h"
#include "provider.h"

#pragma GCC visibility push(hidden)

typedef struct parcel {
    strata_message_t message;
    header_t *header;
    size_t room;        /* at `header` */
    MPI_Datatype joint; /* or null */
    bool reusable;      /* the joint has only bytes, so it suits any message in that place */
    struct parcel *next;

    /* A partitioned message has its header sent beside it, on the twin. */
    MPI_Request partner;
    bool partner_active;
    _Atomic int ready; /* partitions */
} parcel_t;

/* An operation's storage. A call with one buffer for both sides has only `in`, if it receives. */
typedef struct cargo {
    parcel_t *out, *in;
} cargo_t;

/* `count` and `type` are the program's. NULL without memory. */
parcel_t *parcel_take(const strata_message_t *message, MPI_Count count, MPI_Datatype type);

/* Ignores NULL. */
void parcel_give(parcel_t *parcel);

/* For one that the library may use until the end. Ignores NULL. */
void parcel_abandon(parcel_t *parcel);

/* MPICH complains at MPI_Finalize of datatypes that are left, so from then on none is kept. */
void parcels_finalize(void);

#pragma GCC visibility pop

/* MPICH's MPI_Isendrecv gives no true status, and mishandles derived types: 5.0 unpacks them
 * wrongly in MPI_Isendrecv_replace. So it gets copies where that is possible. */
static inline bool is_unsound(const strata_signature_t *function)
{
#ifdef MPICH_NUMVERSION
    return function->kind == STRATA_KIND_SENDRECV && function->mode == STRATA_MODE_NONBLOCKING;
#else
    (void)function;
    return false;
#endif
}

/* That of MPICH 4.0 also frees the types that it is given, so its joints are neither kept nor
 * freed. */
static inline bool mangles_types(const strata_signature_t *function)
{
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 50000000
    return is_unsound(function);
#else
    (void)function;
    return false;
#endif
}

static inline cargo_t *cargo_of(const strata_operation_t *operation)
{
    return strata_operation_storage(operation, provider.cargo_key);
}

static inline char *parcel_copy(const parcel_t *parcel)
{
    return (char *)parcel->header + layout.size;
}

/* Where the joint's displacements count from. Lower tools may pack it, and MPICH's MPI_Pack refuses
 * MPI_BOTTOM. */
static inline void *parcel_base(const parcel_t *parcel)
{
    return parcel->message.copied || parcel->message.address == MPI_BOTTOM
               ? (void *)parcel->header
               : parcel->message.address;
}

/* Before each send. `message` differs from the parcel's own if that is for both sides. */
static inline void parcel_load(parcel_t *parcel, const strata_message_t *message)
{
    header_fill(parcel->header, message);
    if (message->copied && message->bytes > 0)
        memcpy(parcel_copy(parcel), message->address, (size_t)message->bytes);
}

/* Before each receive, so that an old header cannot pass for one that never came. */
static inline void parcel_clear(parcel_t *parcel)
{
    parcel->header->guard = 0;
}

#endif
