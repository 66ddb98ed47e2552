/* The part of a mixed batch that one stack is given, as an array of its own. */
#ifndef SWITCH_PART_H
#define SWITCH_PART_H

#include "batch.h"

#pragma GCC visibility push(hidden)

/* What is known of each request of the batch. */
typedef enum mark {
    MARK_OUT = 0, /* it has no share in what follows */
    MARK_READY,   /* complete or inactive */
    MARK_PENDING,
} mark_t;

typedef struct part {
    batch_t *batch;
    mark_t *marks; /* by place in the batch */
    route_t route;
    int count;
    int *places;  /* of its members in the batch */
    int *indices; /* room for a call's result */
    MPI_Request *requests;
    MPI_Status *statuses; /* both have room for one more than the batch */
} part_t;

/* Marks all requests as ready. False if there is no memory. */
bool part_open(part_t *part, batch_t *batch);
void part_close(part_t *part);

/* Takes up to `limit` requests with this mark, all of the first one's stack, and marks them out.
 * Null and unknown requests count as the batch's first stack's. False if there is none. */
bool part_take(part_t *part, mark_t mark, int limit);

/* Copies the members back after a call. */
void part_return(const part_t *part);

/* Asks the library about one request, unseen by the tools, and leaves it alive. */
mark_t part_look(const part_t *part, int place);

#pragma GCC visibility pop

/* Notes that the request, if it is persistent, is inactive until its next start. */
static inline void part_note_idle(const part_t *part, int place)
{
    if (part->batch->entries[place] != NULL)
        part->batch->entries[place]->traits |= TRAIT_IDLE;
}

static inline bool is_error_in_status(int error)
{
    int class = error;
    return error != MPI_SUCCESS && library.Error_class(error, &class) == MPI_SUCCESS &&
           class == MPI_ERR_IN_STATUS;
}

#endif
