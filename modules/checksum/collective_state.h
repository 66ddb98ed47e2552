/* The open checks of this process. Its users hold the lock of collective_check.c. */
#ifndef CHECKSUM_COLLECTIVE_STATE_H
#define CHECKSUM_COLLECTIVE_STATE_H

#include "collective_check.h"
#include "collective_evidence.h"

#include <sys/queue.h>

typedef enum stage {
    STAGE_GATHERING = 0, /* the children's parcels */
    STAGE_WAITING,       /* for the verdict */
    STAGE_DECIDED,
} stage_t;

struct check {
    check_key_t key;
    plan_t *plan; /* NULL while only other ranks have started it */
    stage_t stage;
    accord_t verdict;

    parcel_t *sent, *received; /* the evidence of this rank */
    parcel_t *below[FAN], *across[2 * FAN], *above, *direct;
    uint64_t fingerprint; /* of the send buffer, as a nonblocking start has left it */
    int directs_due;
    int sends; /* that have not completed */

    bool active;  /* the collective is, on this rank */
    bool counted; /* among its group's `unsettled` */
    bool judged;
    bool closed;

    uint64_t idle_since;
    LIST_ENTRY(check) bucket;
    TAILQ_ENTRY(check) age; /* among those that are not active */
};

/* ---- collective_table.c ---- */

/* Adds it if it is new. NULL without memory. */
check_t *table_get(check_key_t key);

/* A check gets its plan while it is active. */
void table_set_active(check_t *check, bool active);

/* No longer counts it as unsettled. */
void table_settle(check_t *check);

/* Forgets a check that is not active. It is freed as soon as its sends have completed. */
void table_close(check_t *check);

/* Gives up the oldest checks that are not active, while there are too many, or else all of them. */
void table_trim(bool all);

/* How many there are. */
size_t table_size(void);

/* ---- collective_relay.c ---- */

/* Sends the digests that go directly. */
void relay_start(check_t *check);

/* Takes the parcel. */
void relay_accept(check_t *check, parcel_t *parcel);

/* Does all that can be done with what has come, which may close the check. */
void relay_advance(check_t *check);

#endif
