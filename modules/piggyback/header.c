/* Gives each rider its place in the header. */
#include "header.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    HEADER_LIMIT = 1 << 24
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
