/* Gives communicators their identities, from what every member knows without asking another. */
#ifndef COMM_IDENTITY_H
#define COMM_IDENTITY_H

#include "record.h"

/* What the members of a new communicator have in common, besides knowing who they are. */
typedef enum origin {
    ORIGIN_WORLD = 1,
    ORIGIN_SELF,
    ORIGIN_PARENT,   /* a call that all of one communicator make, in the same order */
    ORIGIN_SUBGROUP, /* a communicator and a tag, but only they make the call */
    ORIGIN_TAG,      /* only a tag, as a number or a string */
    ORIGIN_JOINED,   /* nothing: spawn, connect, join */
    ORIGIN_UNSEEN,
} origin_t;

/* `detail` is the tag, or for ORIGIN_PARENT the number of the call. `parent` may be NULL. */
void identity_assign(record_t *record, origin_t origin, record_t *parent, uint64_t detail);

uint64_t identity_of_text(const char *text);

#endif
