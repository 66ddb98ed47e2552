/* Small notes between ranks, on the world's twin. Those from one rank to another keep their order.
 * Nothing here waits for a peer, except where it says so. Ranks are the world's. */
#ifndef CHECK_MATCH_NOTES_H
#define CHECK_MATCH_NOTES_H

#include "match.h"

#pragma GCC visibility push(hidden)

typedef enum note_kind {
    NOTE_ANNOUNCEMENT,
    NOTE_WITHDRAWAL,
    NOTE_TOKEN,
    NOTE_PARDON,
    NOTE_PROBE,
    NOTE_EXCUSE,
    NOTE_SUMMARY,
    NOTE_SIGNAL,
    NOTE_BLOCK,
    NOTE_KINDS,
} note_kind_t;

enum {
    NOTE_LIMIT = 3900 /* bytes; libraries send that much without a handshake */
};

/* It may send notes, but not poll. `note` is aligned for any integer. */
typedef void note_reader_t(int from, const void *note);

/* In `open`. */
void notes_listen(note_kind_t kind, note_reader_t *reader);

/* Once MPI is up. False if there is no twin. */
bool notes_start(const strata_instance_t *self, const strata_comm_t *world);

/* The note leaves with the next flush, in one message with others for that rank. */
void note_send(int rank, note_kind_t kind, const void *note, size_t bytes);
void notes_flush(void);
void notes_poll(void);

typedef struct census {
    int64_t sent, received;
    int64_t steps_done, steps_left; /* of the replay */
} census_t;

/* For all ranks together: waits until no note is under way, and returns the sums over them. */
census_t notes_settle(void (*count)(census_t *own));

/* After notes_settle. */
void notes_stop(void);

#pragma GCC visibility pop

#endif
