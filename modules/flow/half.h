/* One rank's half of a message's way: the movements that took its bytes from the send buffer to a
 * transport, or from there to the receive buffer. All needs the lock. */
#ifndef FLOW_HALF_H
#define FLOW_HALF_H

#include "places.h"
#include "spoils.h"

#include <strata/checksum.h>

#pragma GCC visibility push(hidden)

enum {
    STEP_SUMMED = 1,    /* it is a whole movement, whose `sum` it has */
    STEP_LAST = 2,      /* of its half, for these bytes: it reaches a transport or a send buffer */
    STEP_FOREIGN = 4,   /* see code_t */
    STEP_REPLACED = 8,  /* see primitive_is_replaced */
    STEP_CHANGED = 16,  /* its target no longer holds what it put there */
    STEP_COMPARED = 32, /* see movement_t */
};

/* What one movement did with some bytes of the message. Those of the header have negative offsets.
 * A step with no primitive says where the buffer itself lies, for a peer that reaches into it. */
typedef struct step {
    int64_t offset, bytes;
    spot_t spots[2]; /* by end_t */
    strata_shared_location_t site;
    uint64_t movement;
    uint64_t sum;
    int64_t bad, bad_end; /* the offsets that it spoilt, if it has a `damage` */
    int32_t shift;
    uint32_t unit; /* the size of the blocks that were summed; sums of other blocks differ */
    uint8_t primitive, damage;
    uint16_t flags;
    uint32_t unused;
} step_t;

/* A sender's steps are in the order of time, and a receiver's in the reverse. */
typedef struct half {
    step_t *steps;
    size_t count;
    bool whole;    /* all bytes have a last step */
    bool overflow; /* steps are missing for want of room or time */
    bool odd;      /* a step is spoilt, or only some of the data was moved */
} half_t;

/* A write that went on past a block of the receive type. */
typedef struct stray {
    uintptr_t address; /* of its first byte outside; 0 if there is none */
    int64_t bytes;
    int64_t offset; /* of the message's byte next to that */
    int64_t edge;   /* the offset that it would have, if it were the message's */
    uint64_t movement;
} stray_t;

/* The buffer as the library has it, and the movements during which it did. */
typedef struct quarry {
    strata_walk_t data; /* its type is NULL if there is none */
    const char *header; /* or NULL */
    int64_t header_bytes;
    bool copied; /* the data is behind the header, whatever the walk says */
    uint64_t since, until;

    /* Of a receive. Data may have come before `since`, though not before `earliest`. */
    uint64_t earliest;
    uintptr_t home, home_end; /* bound the send buffer of a collective */
    bool thorough;            /* whatever time it takes */
} quarry_t;

/* The steps are valid until the next call of either. `stray` may be NULL. */
half_t half_of_send(const quarry_t *quarry);
half_t half_of_receive(const quarry_t *quarry, stray_t *stray);

/* ---- link.c ---- */

static inline int64_t step_end(const step_t *step)
{
    return step->offset + step->bytes;
}

/* Where the step has the byte with this offset. */
static inline spot_t step_spot(const step_t *step, end_t end, int64_t offset)
{
    return (spot_t){step->spots[end].space,
                    step->spots[end].at + (uint64_t)(offset - step->offset)};
}

static inline bool same_spot(spot_t a, spot_t b)
{
    return a.space == b.space && a.at == b.at;
}

/* The bytes of data that the receiver took from where the sender had put them. Without a sender's
 * half, those that have a last step. */
int64_t link_bytes(const half_t *received, const half_t *sent);

typedef struct range {
    int64_t first, end;
} range_t;

/* The data that no step has moved out of the buffer or into it, if that is one range and not all.
 */
bool link_find_gap(const half_t *half, end_t end, int64_t bytes, range_t *gap);

#pragma GCC visibility pop

#endif
