/* What the checks keep for each communicator, with this rank's place in the tree that links them.
 *
 * A group is cut into at most FAN spans of ranks. The first rank of each is a top, and the tops all
 * talk to each other, also across an intercommunicator. The rest of a span is cut again, among the
 * children. The tree depends on no argument of a call, so it works when those do not match. */
#ifndef CHECKSUM_COLLECTIVE_GROUP_H
#define CHECKSUM_COLLECTIVE_GROUP_H

#include <strata/comm.h>

enum {
    FAN = 4
};

typedef struct span {
    int first, end;
} span_t;

typedef struct group {
    /* Set by group_prepare. */
    bool prepared;
    int side;     /* 1 in one of the groups of an intercommunicator, else 0 */
    int parent;   /* -1 for a top */
    int seat;     /* among its siblings, or the tops of its group */
    span_t below; /* the ranks of its children and theirs */
    int *edges;   /* for each destination and then each source of a topology; see digest_t */

    /* Under the lock of the checks. */
    uint32_t calls;
    uint64_t history;
    unsigned unsettled; /* checks, other than of persistent calls, that still need the channel */
    bool tainted;       /* arguments have not matched, so the library may hold stale messages */
    bool impatient;     /* a wait for a verdict has been in vain */
} group_t;

static inline int span_parts(span_t span)
{
    return span.end - span.first < FAN ? span.end - span.first : FAN;
}

static inline span_t span_part(span_t span, int part)
{
    int64_t length = span.end - span.first, parts = span_parts(span);
    return (span_t){span.first + (int)(length * part / parts),
                    span.first + (int)(length * (part + 1) / parts)};
}

static inline span_t span_of(const strata_members_t *members)
{
    return (span_t){0, members->size};
}

strata_status_t groups_open(strata_instance_t *self);

/* NULL if the communicator's collectives cannot be checked. */
group_t *group_prepare(const strata_comm_t *comm);

#endif
