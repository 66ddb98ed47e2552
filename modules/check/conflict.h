/* One-sided accesses to a window's memory, and the search for conflicts among them. */
#ifndef CHECK_CONFLICT_H
#define CHECK_CONFLICT_H

#include "check.h"

#pragma GCC visibility push(hidden)

#define ACCESS_OPEN UINT64_MAX

/* One piece of an operation's target buffer. It travels between ranks as it is. */
typedef struct access {
    uint64_t low, high;  /* from the window's base */
    uint64_t begin, end; /* while it was incomplete for certain, by its origin's clock */
    strata_shared_location_t site;
    uint64_t source; /* of a put: the origin buffer's address */
    uint32_t node;   /* equal where clocks are; 0 unless the epoch is passive */
    uint32_t fence;  /* that opened its epoch */
    int32_t origin, target;
    uint16_t element; /* of an atomic access: the class and size of its numbers */
    uint8_t call;     /* from access_call */
    uint8_t op;       /* its operator_number; 0 if it goes with any other */
    bool writes, atomic, fetches, passive, exclusive;
} access_t;

typedef struct accesses {
    access_t *items;
    size_t count, capacity;
} accesses_t;

enum {
    MOST_ACCESSES = 1 << 16 /* in one list; later ones go unchecked */
};

/* Adds those that there is room for. */
void accesses_append(accesses_t *list, const access_t *items, size_t count);
void accesses_free(accesses_t *list);

uint8_t access_call(const strata_signature_t *function);

/* Sorts by target, and reports the conflicts within one origin, or else those between origins. */
void conflicts_report(accesses_t *list, const strata_comm_t *comm, bool one_origin);

/* Reports a finding at the call that made an access. `other` may be NULL. */
void access_report(const access_t *access, const access_t *other, const strata_comm_t *comm,
                   strata_finding_t finding);

const char *access_name(const access_t *access);

#pragma GCC visibility pop

#endif
