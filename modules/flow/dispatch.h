/* What a sender tells the receiver about one message, by `checksum`'s mail. Every message has one
 * dispatch with the sender's half. Its digests are in that one, or in one that left earlier. */
#ifndef FLOW_DISPATCH_H
#define FLOW_DISPATCH_H

#include "digests.h"

#pragma GCC visibility push(hidden)

enum {
    SERIAL_BITS = 40 /* the sender's world rank is above them */
};

typedef struct intent {
    uint64_t serial;
    uint64_t comm; /* its identity */
    strata_shared_location_t site;
    int64_t bytes;
    sketch_t sketch;
    int32_t tag;
    char call[28];
} intent_t;

static inline int serial_sender(uint64_t serial)
{
    return (int)(serial >> SERIAL_BITS);
}

/* The type's shape, the digests and the steps follow it. */
typedef struct dispatch {
    intent_t intent;
    uint64_t digests_size;
    uint32_t shape_size, step_count;
    bool has_half, whole, overflow;
    bool digests_apart;
    uint32_t unused;
} dispatch_t;

static inline const char *dispatch_shape(const dispatch_t *dispatch)
{
    return dispatch->shape_size > 0 ? (const char *)(dispatch + 1) : NULL;
}

static inline const digest_t *dispatch_digests(const dispatch_t *dispatch)
{
    return (const digest_t *)((const char *)(dispatch + 1) + dispatch->shape_size);
}

static inline half_t dispatch_half(const dispatch_t *dispatch)
{
    return (half_t){(step_t *)((uintptr_t)dispatch_digests(dispatch) + dispatch->digests_size),
                    dispatch->step_count, dispatch->whole, dispatch->overflow, false};
}

static inline size_t dispatch_size(const dispatch_t *dispatch)
{
    return sizeof(*dispatch) + dispatch->shape_size + dispatch->digests_size +
           dispatch->step_count * sizeof(step_t);
}

/* A message that is being sent. */
typedef struct consignment {
    int receiver;
    intent_t intent;
    quarry_t quarry;
    bool digests_due, digests_apart, half_due;
} consignment_t;

typedef enum occasion {
    OCCASION_BEFORE,  /* the digests */
    OCCASION_STARTED, /* those, and the half if all bytes have left */
    OCCASION_ENDED,   /* all that is still due */
} occasion_t;

/* These take the lock. The digests are taken of what the buffer holds now. */
void dispatch_send(consignment_t *consignment, occasion_t occasion);
void dispatch_flush(void);

/* Hands those of a letter to the ledger. It needs the lock. */
void dispatch_receive(const void *dispatches, size_t size);

#pragma GCC visibility pop

#endif
