/* The comparison of one collective call among all its ranks.
 *
 * Summaries of the terms go up a tree, whose top judges them and sends the word down. A rank may
 * wait for that word before it makes the call. One that goes ahead without it first shows what it
 * knows to its neighbours in the tree, so that of two neighbours at least the later one compares.
 */
#ifndef CHECK_MATCH_MEETING_H
#define CHECK_MATCH_MEETING_H

#include "match_circle.h"
#include "match_notes.h"

#pragma GCC visibility push(hidden)

void meetings_open(void);

/* For the circle's next call. It takes over the shares, and returns the meeting's key. */
uint64_t meeting_attend(circle_t *circle, const intent_t *intent);

/* Waits for the word: at most `patience`, and only `grace` if a neighbour that is needed has gone
 * ahead. Then goes ahead. Returns how long it has waited. */
int64_t meeting_await(uint64_t key, int64_t patience, int64_t grace);

/* For a call that must not wait. */
void meeting_pass(uint64_t key);

bool meeting_is_open(uint64_t key);

/* Whether some neighbour has not been heard. */
bool meeting_misses_neighbor(uint64_t key);

/* The job is about to end: judges the open meetings, by what can still be heard if a call has
 * `failed`, and else by what is known. */
void meetings_last_words(bool failed);

/* ---- match_collective.c ---- */

/* Makes the call at `place` the last of every circle. */
void collectives_finalize(place_t place);

#pragma GCC visibility pop

#endif
