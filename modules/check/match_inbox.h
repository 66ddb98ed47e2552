/* The messages that have been announced to this rank and not yet received, and its open receives.
 *
 * A header must be short, and comes only with a message that is received whole. So each send is
 * announced by a note, which is all there is of one that is truncated or never received. */
#ifndef CHECK_MATCH_INBOX_H
#define CHECK_MATCH_INBOX_H

#include "match_signature.h"

#include <sys/queue.h>

#pragma GCC visibility push(hidden)

typedef struct announcement {
    strata_shared_location_t where;
    uint64_t comm; /* its identity */
    MPI_Count bytes;
    digest_t digest;
    uint32_t number; /* among the sender's; not 0 */
    uint32_t function;
    int32_t sender; /* in the world */
    int32_t tag;
} announcement_t;

/* A receive, from its start to its completion. */
typedef struct posted {
    TAILQ_ENTRY(posted) link;
    uint64_t comm;
    int sender, tag; /* a world rank, or a wildcard */
    place_t place;
    const strata_type_t *type; /* held by the operation */
    MPI_Count room;            /* negative if the arguments do not tell */
    uint64_t start;            /* the position of that step in the replay */
    bool wild;                 /* a wildcard or a probe chose its sender */
    bool abandoned;            /* its request was freed */
    bool truncated;            /* and that has been reported */
} posted_t;

static inline bool inbox_follows(const strata_comm_t *comm)
{
    return comm != NULL && !comm->foreign;
}

void inbox_open(void);

/* NULL without memory. */
posted_t *inbox_post(const posted_t *receive);
void inbox_unpost(posted_t *receive);
void inbox_abandon(posted_t *receive);

/* Before a call that blocks until the receive is complete. While the replay lags and the message
 * has not even been announced, it serves the other ranks, as the library would not. False if it has
 * given up. */
bool inbox_linger(const posted_t *receive);

/* The message has been received. Returns whether it was announced before the receive started. */
bool inbox_collect(const posted_t *receive, int sender, uint32_t number);

/* Before that, for its announcement, which left first and so needs a short wait at most. */
bool inbox_fetch(int sender, uint32_t number, announcement_t *found);

/* For a receive that has failed: the message that it has met by the rules of matching, if that is
 * too long or of other types. `sender` is what its status says, or MPI_ANY_SOURCE. It may poll for
 * a while. */
bool inbox_find_misfit(const posted_t *receive, int sender, announcement_t *found);

/* Whether the message is announced, and fits no receive so far. If so, gives its envelope. */
bool inbox_has_no_receive(int sender, uint32_t number, uint64_t *comm, int *tag);

/* When all announcements have come: reports the messages that are left. */
void inbox_finish(void);

/* The job is about to end: reports the open receives that have met a message which does not suit
 * them, and returns whether there is one. `failed` if the library may have said so. */
bool inbox_last_words(bool failed);

/* A matched probe has taken a message that no receive has yet (1), or a receive has it now (-1). */
void inbox_count_probed(int change);

/* ---- match_probe.c ---- */

/* Whether a probe has chosen this sender, which then counts no longer. */
bool probes_claim(uint64_t comm, int sender);

/* These two take the lock. A program may spin on a poll, so only some turns serve other ranks. */
void probes_serve_poll(void);
int probes_hook(strata_call_t *call, const strata_link_t *next);

/* ---- match_message_report.c: none of it needs the lock ---- */

void report_unlike_types(const announcement_t *sent, place_t place, const strata_type_t *type,
                         MPI_Count room, likeness_t likeness);

/* `sent` is NULL if the message is not known. */
void report_misfit(const announcement_t *sent, const posted_t *receive);
void report_not_ready(const announcement_t *sent, place_t place, bool proven);
void report_never_received(const announcement_t *sent);

#pragma GCC visibility pop

#endif
