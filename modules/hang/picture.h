/* A picture of all that the process waits for, which the watchdog draws and `save` only copies. */
#ifndef HANG_PICTURE_H
#define HANG_PICTURE_H

#include "threads.h"

#pragma GCC visibility push(hidden)

typedef struct picture {
    unsigned char *bytes;
    size_t size;
    activity_t activity; /* when it was drawn */
    bool waits;          /* some thread is in a call */
    bool lengthy;        /* and that ends or starts processes */
    uint64_t edition;    /* odd while it is being drawn */
} picture_t;

/* Which threads poll, as a number that changes with the answer. The watchdog calls it each tick. */
uint64_t picture_time_polls(uint64_t elapsed_ms, uint64_t idle_ms);

/* Fails, and leaves the latest, if the process calls MPI meanwhile and `anyway` is false. */
bool picture_draw(bool anyway);

/* NULL before the first. Safe in a signal handler. */
const picture_t *picture_latest(void);

#pragma GCC visibility pop

#endif
