/* The header: the message's length, a guard over the header's own bytes, and the riders' fields. */
#ifndef PIGGYBACK_HEADER_H
#define PIGGYBACK_HEADER_H

#include <strata/piggyback.h>
#include <string.h>

#pragma GCC visibility push(hidden)

enum {
    LEAST_ROOM = 64 /* at every header_t */
};

typedef struct header {
    uint32_t length; /* modulo 2^32 */
    uint32_t guard;
    char fields[];
} header_t;

typedef struct seat {
    strata_rider_t rider;
    size_t offset; /* in `fields` */
} seat_t;

typedef struct layout {
    size_t size; /* a multiple of 8, so that the data behind it stays aligned; 0 with no rider */
    seat_t *seats, *end;
    bool final;
} layout_t;

extern layout_t layout;

strata_status_t header_add_rider(const strata_rider_t *rider);

size_t header_place(const char *name);

/* The riders' names and sizes in one word, which two ranks can compare and a user can read. */
void header_describe(char *text, size_t capacity);

void header_tell_missed(void);
void header_tell_dropped(const header_t *header, const strata_message_t *message);

/* Repairs a header that is not whole, if exactly one change of one byte makes it so and gives it
 * this length. A negative length stands for any. */
bool header_mend(header_t *header, MPI_Count length);

#pragma GCC visibility pop

/* It is not 0 for a header of zeros, which is what a receive starts with. */
static inline uint32_t header_guard(const header_t *header)
{
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    uint64_t mixed = (header->length + odd) * odd;
    const char *end = (const char *)header + layout.size;
    for (const char *at = header->fields; at != end; at += sizeof(mixed)) {
        uint64_t word;
        memcpy(&word, at, sizeof(word));
        /* With the lower half alone, a change of one byte could pass for a change of another. */
        __uint128_t product = (__uint128_t)(mixed ^ word) * odd;
        mixed = (uint64_t)product ^ (uint64_t)(product >> 64);
    }
    return (uint32_t)(mixed >> 32) | 1;
}

static inline bool header_is_whole(const header_t *header)
{
    return header->guard == header_guard(header);
}

static inline void header_fill(header_t *header, const strata_message_t *message)
{
    if (strata_likely(layout.size <= LEAST_ROOM))
        memset(header, 0, LEAST_ROOM); /* a few stores, and no call */
    else
        memset(header, 0, layout.size);
    for (const seat_t *seat = layout.seats; seat != layout.end; seat++)
        if (seat->rider.sending != NULL)
            seat->rider.sending(message, header->fields + seat->offset);
    header->length = (uint32_t)message->bytes;
    header->guard = header_guard(header);
}

static inline void header_tell_sent(const header_t *header, const strata_message_t *message)
{
    for (const seat_t *seat = layout.seats; seat != layout.end; seat++)
        if (seat->rider.sent != NULL)
            seat->rider.sent(message, header->fields + seat->offset);
}

static inline void header_tell_received(const header_t *header, const strata_message_t *message,
                                        strata_arrival_t *arrival)
{
    for (const seat_t *seat = layout.seats; seat != layout.end; seat++) {
        arrival->field =
            arrival->delivery <= STRATA_DELIVERY_MENDED ? header->fields + seat->offset : NULL;
        if (seat->rider.received != NULL)
            seat->rider.received(message, arrival);
    }
}

#endif
