/* What the ranks tell each other about one collective. */
#ifndef CHECKSUM_COLLECTIVE_PARCEL_H
#define CHECKSUM_COLLECTIVE_PARCEL_H

#include "collective_pool.h"

#include <strata/record.h>

/* The same on all ranks. Persistent collectives may be started in any order, so each goes by the
 * call that created it. */
typedef struct check_key {
    uint64_t comm;   /* its identity */
    uint32_t number; /* among the communicator's collective calls */
    uint32_t round;  /* among the starts of a persistent one */
} check_key_t;

enum {
    ACCORD_VOID = 1,    /* some rank cannot check the call, or its arguments are invalid */
    ACCORD_ASTRAY = 2,  /* the ranks' earlier calls differed */
    ACCORD_DIFFERS = 4, /* this one does */
};

/* The arguments of some ranks, in a form that shows whether they match once all are merged. */
typedef struct accord {
    uint64_t history; /* of the earlier calls and their failures; equal on all ranks */
    uint64_t agreed;  /* of the arguments that must be equal on all ranks */
    uint64_t balance; /* of what is sent, less what is expected; zero over all ranks */
    uint64_t flags;
} accord_t;

typedef enum route {
    ROUTE_UP,     /* to the parent */
    ROUTE_ACROSS, /* from one top to another */
    ROUTE_DOWN,   /* to a child */
    ROUTE_DIRECT, /* to the one rank that needs it */
    ROUTE_LETTER, /* to the examiner; it belongs to no check */
} route_t;

typedef struct envelope {
    check_key_t key;
    accord_t accord;
    uint64_t first; /* the element of a reduction with which the data starts */
    uint8_t route;
    uint8_t seat; /* the sender's, among its siblings or among the tops */
    bool folded;  /* the data is partial results, and not elements */
    uint8_t unused[5];
} envelope_t;

enum {
    DIGEST_EDGES = (1 << 29) - 1
};

/* Stands for one block of data. */
typedef struct digest {
    uint64_t hash;
    strata_shared_location_t where; /* of the sender's call */
    int32_t rank;                   /* the sender's, in its group */
    uint32_t edge : 29;             /* tells apart the blocks that one neighbour sends us */
    uint32_t padded : 1, derived : 1, gaps : 1; /* of its datatype */
    uint64_t note;                              /* the size of the examiner's, which follows */
} digest_t;

static inline size_t digest_size(const digest_t *digest)
{
    return sizeof(*digest) + digest->note;
}

/* All from `envelope` on is one message. The data is digests, or an operand of a reduction. */
typedef struct parcel {
    struct parcel *next;
    int holders;
    size_t bytes; /* of data */
    envelope_t envelope;
    char data[];
} parcel_t;

static inline parcel_t *parcel_new(size_t bytes)
{
    parcel_t *parcel = pool_take(sizeof(*parcel) + bytes);
    if (parcel != NULL)
        *parcel = (parcel_t){.holders = 1, .bytes = bytes};
    return parcel;
}

static inline parcel_t *parcel_hold(parcel_t *parcel)
{
    parcel->holders++;
    return parcel;
}

static inline void parcel_release(parcel_t *parcel)
{
    if (parcel != NULL && --parcel->holders == 0)
        pool_give(parcel);
}

#endif
