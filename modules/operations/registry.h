/* The records of operations that outlast their call, and how they are found again by a handle.
 *
 * A handle does not name one record: libraries give all requests that are complete from the start
 * the same one, and may hand a finished request's to another thread before the first has returned.
 * So a call claims its records before it goes down, and a claimed record matches no other claim. */
#ifndef OPERATIONS_REGISTRY_H
#define OPERATIONS_REGISTRY_H

#include <strata/operations.h>

typedef struct ring {
    struct ring *next, *previous;
} ring_t;

typedef enum space {
    SPACE_REQUEST = 0,
    SPACE_MESSAGE,
    SPACE_WINDOW,
    SPACE_FILE,
} space_t;

typedef struct handle {
    space_t space;
    intptr_t value;
    const void *variable; /* where the program keeps it, if known: this tells equal handles apart */
} handle_t;

typedef struct record {
    strata_operation_t operation; /* first, so that each leads to the other */
    handle_t handle;
    ring_t by_value, by_variable;
    struct record *next;  /* among the spare ones, or the result of registry_claim_all */
    struct record *older; /* among all that were ever made */
    unsigned users;       /* the index, and each call that looks on */
    bool claimed;
    bool reported; /* complete, but the program has kept the request and may ask again */
    char *arrays;  /* the copies of the description's; kept for the next use of the record */
    size_t arrays_size;
} record_t;

/* The size of a record with the modules' storage. It is final before the first call. */
extern size_t record_size;

/* A record that no claim finds yet, or NULL. Either add it or discard it. */
record_t *registry_new(void);
void registry_add(record_t *record, handle_t handle);
void registry_discard(record_t *record);

/* A claim ends with one of these two. */
record_t *registry_claim(handle_t handle);
void registry_unclaim(record_t *record);
void registry_remove(record_t *record);

/* Gives a claimed record another handle. */
void registry_rename(record_t *record, intptr_t value);

/* Fills `records`, with NULL for the requests that are null or unknown. `variables` says whether
 * `requests` is the program's own array. Returns how many it found. */
int registry_claim_requests(const MPI_Request *requests, bool variables, int count,
                            record_t **records);

/* Skips NULL entries. */
void registry_unclaim_each(record_t *const *records, int count);

/* The one-sided operations on a window, oldest first: those for one target, or all if it is NULL.
 */
record_t *registry_claim_all(handle_t window, const int *target);

/* For a call that may run while another thread waits for the request. Discard the result. */
record_t *registry_look(handle_t handle);

/* The first record that a claim would consider, claimed or not, with no hold on it. */
record_t *registry_peek(handle_t handle);

void registry_each_pending(void (*visit)(const strata_operation_t *, void *), void *context);

#endif
