/* Gives each rider its place in the header, and mends a header that was hit. */
#include "header.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    HEADER_LIMIT = 1 << 24,
    /* The guard has 31 bits, so with 2^15 trials one wreck in 2^16 would pass by it alone. */
    MEND_BYTES_LIMIT = 128,
    MEND_BITS_LIMIT = 1024,
};

layout_t layout;

strata_status_t header_add_rider(const strata_rider_t *rider)
{
    size_t count = (size_t)(layout.end - layout.seats);
    seat_t seat = {.offset = count > 0 ? layout.end[-1].offset + layout.end[-1].rider.bytes : 0};
    memcpy(&seat.rider, rider, rider->size < sizeof(*rider) ? rider->size : sizeof(*rider));
    if (layout.final || seat.rider.name == NULL || seat.rider.bytes > HEADER_LIMIT - seat.offset)
        return STRATA_ERR_FAILED;
    seat_t *seats = realloc(layout.seats, (count + 1) * sizeof(*seats));
    if (seats == NULL)
        return STRATA_ERR_NO_MEMORY;
    seats[count] = seat;
    layout.seats = seats;
    layout.end = seats + count + 1;
    layout.size = sizeof(header_t) + (seat.offset + seat.rider.bytes + 7) / 8 * 8;
    return STRATA_OK;
}

size_t header_place(const char *name)
{
    size_t place = layout.size;
    for (const seat_t *seat = layout.seats; name != NULL && seat != layout.end; seat++)
        if (strcmp(seat->rider.name, name) == 0)
            place = sizeof(header_t) + seat->offset;
    return place;
}

void header_describe(char *text, size_t capacity)
{
    size_t used = 0;
    snprintf(text, capacity, "nothing");
    for (const seat_t *seat = layout.seats; seat != layout.end && used < capacity; seat++)
        used += (size_t)snprintf(text + used, capacity - used, "%s%s:%zu", used > 0 ? "+" : "",
                                 seat->rider.name, seat->rider.bytes);
    /* What does not fit must still count. */
    if (used >= capacity)
        snprintf(text + capacity - 16, 16, "..%zu", layout.size);
    /* The launchers' name services take no blanks and no equal signs. */
    for (char *letter = text; (letter = strpbrk(letter, " \t\n=;")) != NULL;)
        *letter = '_';
}

void header_tell_missed(void)
{
    for (const seat_t *seat = layout.seats; seat != layout.end; seat++)
        if (seat->rider.missed != NULL)
            seat->rider.missed();
}

void header_tell_dropped(const header_t *header, const strata_message_t *message)
{
    strata_message_t ended = *message;
    ended.operation = NULL;
    for (const seat_t *seat = layout.seats; seat != layout.end; seat++)
        if (seat->rider.dropped != NULL)
            seat->rider.dropped(&ended, header->fields + seat->offset);
}

bool header_mend(header_t *header, MPI_Count length)
{
    /* With no guard at all, these are the remains of an earlier message. */
    if (header->guard == 0 || layout.size > MEND_BITS_LIMIT)
        return false;
    unsigned char *bytes = (unsigned char *)header;
    size_t repairs = 0, place = 0;
    unsigned char right = 0;
    for (size_t at = 0; at < layout.size; at++) {
        unsigned char came = bytes[at];
        for (unsigned flip = 1; flip < 256; flip += layout.size <= MEND_BYTES_LIMIT ? 1 : flip) {
            bytes[at] = (unsigned char)(came ^ flip);
            if ((length < 0 || header->length == (uint32_t)length) && header_is_whole(header)) {
                repairs++;
                place = at;
                right = bytes[at];
            }
        }
        bytes[at] = came;
    }
    if (repairs == 1)
        bytes[place] = right;
    return repairs == 1;
}
