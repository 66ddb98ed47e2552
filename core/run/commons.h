/* Gives the node's file each common record once, with no leader and no lock between processes. */
#ifndef CORE_COMMONS_H
#define CORE_COMMONS_H

#include "record/writer.h"

/* The node's file has just been opened. */
void commons_open(void);

typedef struct commons_room {
    unsigned char *frame; /* for a header, and a body as large as the record's payload */
    bool dying;           /* else the caller may use the codec */
} commons_room_t;

/* A record_share_t, whose context is a commons_room_t. It never waits, and for a dying process it
 * is safe in a signal handler. */
bool commons_share(void *context, uint64_t key, const unsigned char *bytes, size_t size);

#endif
