/* The things that have an order of collective calls, each with a tree over its ranks. */
#ifndef CHECK_MATCH_CIRCLE_H
#define CHECK_MATCH_CIRCLE_H

#include "match_terms.h"

#pragma GCC visibility push(hidden)

enum {
    BRANCHES = 8
};

/* A communicator, a window or a file. */
typedef struct circle {
    const strata_comm_t *comm; /* held */
    const char *object;
    uint64_t identity, calls;
    int holders; /* its handle, and its open meetings */
    bool broken; /* the ranks' calls are out of step, and that has been reported */

    int position;
    int parent; /* a world rank; negative at the top */
    int child_count, children[BRANCHES];
} circle_t;

/* Not 0. */
static inline uint64_t circle_meeting(const circle_t *circle, uint64_t call)
{
    return match_mix(circle->identity, call) | UINT64_C(1) << 63;
}

void circle_release(circle_t *circle);

/* `freed` is for the communicators' observer, whose storage points to the circle or is NULL. */
strata_status_t circles_open(strata_instance_t *self,
                             void (*freed)(const strata_comm_t *, strata_call_t *, void *));

/* NULL if the ranks could not tell it from another. */
circle_t *circle_of_comm(const strata_comm_t *comm);

/* Likewise, and held for the caller. A call that frees a window or a file is its last. */
circle_t *circle_of_call(strata_call_t *call);

/* For the window or file that the call has just made. */
void circle_derive(const circle_t *parent, uint64_t meeting, const strata_call_t *call);

void circles_each(void (*visit)(circle_t *circle, place_t place), place_t place);

#pragma GCC visibility pop

#endif
