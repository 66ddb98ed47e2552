/* A module on `piggyback`. Each message carries its length in an odd-sized field, and a ticket for
 * a longer note on the side channel. Prints how many came through right, and how many did not. */
#include <stdio.h>
#include <stdlib.h>
#include <strata/piggyback.h>
#include <string.h>

typedef struct __attribute__((packed)) field {
    int32_t ticket;
    int64_t bytes;
    char mark;
} field_t;

enum {
    NOTE = 100000
};

static const strata_piggyback_t *piggyback;
static int right, wrong;

static void sending(const strata_message_t *message, void *place)
{
    static char note[NOTE];
    size_t size = (size_t)message->bytes % NOTE;
    memset(note, 'n', size);
    field_t field = {piggyback->ticket(), message->bytes, '!'};
    piggyback->post(message->comm, message->peer, field.ticket, note, size);
    memcpy(place, &field, sizeof(field));
}

static void received(const strata_message_t *message, const strata_arrival_t *arrival)
{
    field_t field = {0};
    size_t size = 0;
    if (arrival->field != NULL)
        memcpy(&field, arrival->field, sizeof(field));
    char *note =
        piggyback->fetch(message->comm, message->peer < 0 ? 0 : message->peer, field.ticket, &size);
    bool good = note != NULL && field.mark == '!' && field.bytes == arrival->bytes &&
                size == (size_t)field.bytes % NOTE && (size == 0 || note[size - 1] == 'n');
    *(good ? &right : &wrong) += 1;
    free(note);
}

static strata_status_t rider_open(strata_instance_t *self, const void *config)
{
    const strata_rider_t rider = {.size = sizeof(rider),
                                  .name = "rider",
                                  .bytes = sizeof(field_t),
                                  .sending = sending,
                                  .received = received};
    (void)config;
    strata_status_t status = strata_piggyback_subscribe(self, &piggyback);
    return status == STRATA_OK ? piggyback->ride(&rider) : status;
}

static void rider_close(void)
{
    if (strata_world_rank() == 1)
        printf("rider: %d right, %d wrong\n", right, wrong);
}

STRATA_MODULE(rider, .needs = "piggyback", .open = rider_open, .close = rider_close);
