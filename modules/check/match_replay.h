/* The run once more, as it would go if no send were buffered and every collective synchronised.
 *
 * Each rank appends steps as its calls go by, and works them off as far as it can. A step gives a
 * token to another rank, or needs one from it. The replay never holds the program up for long, and
 * skipping a need can only hide a deadlock, never invent one. */
#ifndef CHECK_MATCH_REPLAY_H
#define CHECK_MATCH_REPLAY_H

#include "match_notes.h"

#pragma GCC visibility push(hidden)

typedef enum token_kind {
    TOKEN_SENT,     /* the send with this number has started */
    TOKEN_POSTED,   /* so has the receive that matches it */
    TOKEN_ENTERED,  /* the collective, as a rank tells its parent in the tree */
    TOKEN_RELEASED, /* likewise, from the parent */
} token_kind_t;

/* The other rank, a kind and a number. It is not 0. */
typedef uint64_t token_t;

static inline token_t token_make(int peer, token_kind_t kind, uint32_t number)
{
    return ((uint64_t)peer + 1) << 34 | (uint64_t)kind << 32 | number;
}

static inline int token_peer(token_t token)
{
    return (int)(token >> 34) - 1;
}

static inline token_kind_t token_kind(token_t token)
{
    return (token_kind_t)(token >> 32 & 3);
}

/* What a token that `peer` has named is called on this rank. */
static inline token_t token_from(int peer, token_t token)
{
    return token_make(peer, token_kind(token), (uint32_t)token);
}

/* Those that a library may let through come first, in the order in which they get the blame. */
typedef enum step_kind {
    STEP_SEND,       /* needs the receive, unless the library buffers */
    STEP_COLLECTIVE, /* needs another rank, if the library synchronises */
    STEP_FIRM,       /* needs its token in any library */
    STEP_LOOSE,      /* needed its token in this run, and might have taken another course */
    STEP_FORGONE,    /* does not need the token that it gets */
    STEP_GIVE,
} step_kind_t;

typedef struct step {
    token_t token; /* 0 for the start of a receive that has no message yet */
    place_t place; /* of a need */

    /* Of a receive: the comm's identity and the tag that it asked for, if the step is the need of
     * a wildcard; those of the message, if it is the start. */
    uint64_t comm;
    uint64_t posted; /* of a wildcard's need: the position of its start, else 0 */
    int tag;

    uint32_t thread;
    step_kind_t kind;
} step_t;

void replay_open(void);

/* Fills in the thread, and returns the step's position, which is not 0. */
uint64_t replay_add(step_t step);

/* A receive has found its message, which gives its start a token. */
void replay_matched(uint64_t start, token_t token, uint64_t comm, int tag);

/* For a token that will come, and that no step needs. */
void replay_forgo(token_t token);

/* After each poll. */
void replay_advance(void);

/* Whether time that the program would spend waiting had better go to the replay. */
bool replay_lags(void);

/* Polls for a while, if the replay has fallen far behind. `together` before a collective, at which
 * the other ranks will be polling too. */
void replay_catch_up(bool together);

/* The job is about to end: polls for a while, if there are steps left. */
void replay_last_words(void);

/* For all ranks together, once the notes have settled. */
void replay_count(census_t *own);
void replay_finish(census_t total);

/* ---- For match_cycle.c ---- */

/* The steps that are left lie from the head to before the tail. The head is a need. */
uint64_t replay_head(void);
uint64_t replay_tail(void);
const step_t *replay_step(uint64_t position);
void replay_skip(void);
bool replay_is_ending(void);

void cycle_open(void);

/* Sends a probe after what the head waits for. */
void cycle_seek(void);
void cycle_token_came(token_t token);

#pragma GCC visibility pop

#endif
