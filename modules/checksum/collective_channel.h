/* Carries parcels between the ranks as plain bytes, point to point, on the twin of MPI_COMM_WORLD.
 * So it shares no collective algorithm with the program, and outlives the program's communicators.
 * Nothing here waits for another rank. The caller allows one thread at a time. */
#ifndef CHECKSUM_COLLECTIVE_CHANNEL_H
#define CHECKSUM_COLLECTIVE_CHANNEL_H

#include "collective_parcel.h"

#include <strata/module.h>

typedef struct channel_client {
    void (*arrived)(parcel_t *parcel); /* which is the client's to release */
    void (*sent)(void *sender);
} channel_client_t;

void channel_open(strata_instance_t *self, const channel_client_t *client);

/* Whether it can be used now. The answer is the same on all ranks. */
bool channel_ready(void);

/* True if the send goes on, holding the parcel; `sent` will then be called with `sender`. */
bool channel_send(parcel_t *parcel, int world_rank, void *sender);

/* Calls the client for all that has happened, and returns whether anything has. */
bool channel_poll(void);

/* Every rank calls it, with polls in between, until it is true: no parcel is on its way anywhere.
 * The channel is closed then. */
bool channel_drained(void);

#endif
