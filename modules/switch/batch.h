/* The requests of one call that takes an array of them. */
#ifndef SWITCH_BATCH_H
#define SWITCH_BATCH_H

#include "requests.h"

#pragma GCC visibility push(hidden)

enum {
    BATCH_ROOM = 64
};

typedef struct batch {
    int count; /* 0 if the arguments are wrong, which is for the library to say */
    MPI_Request *requests;
    entry_t **entries; /* claimed; NULL for a null or unknown request */
    route_t route;     /* of the first known request */
    bool mixed;        /* others have another */
    entry_t *room[BATCH_ROOM];
} batch_t;

void batch_open(void);
void batch_claim(batch_t *batch, int count, MPI_Request *array);
void batch_settle(batch_t *batch);

/* Each does what the MPI function does, for a mixed batch. */
int mixed_Startall(batch_t *batch);
int mixed_Waitall(batch_t *batch, MPI_Status *statuses);
int mixed_Testall(batch_t *batch, int *flag, MPI_Status *statuses);
int mixed_Waitany(batch_t *batch, int *index, MPI_Status *status);
int mixed_Testany(batch_t *batch, int *index, int *flag, MPI_Status *status);
int mixed_Waitsome(batch_t *batch, int *done, int *indices, MPI_Status *statuses);
int mixed_Testsome(batch_t *batch, int *done, int *indices, MPI_Status *statuses);

#define BATCH_CALLS(X)                                                                             \
    X(Startall) X(Waitall) X(Testall) X(Waitany) X(Testany) X(Waitsome) X(Testsome)

typedef struct batch_ids {
#define MEMBER(name) int name; /* NOLINT(bugprone-macro-parentheses) */
    BATCH_CALLS(MEMBER)
#undef MEMBER
} batch_ids_t;

extern batch_ids_t batch_ids;

#define BATCH_CALL(route, name) ((__typeof__(PMPI_##name) *)(route)[batch_ids.name])

#pragma GCC visibility pop

static inline void batch_starting(batch_t *batch)
{
    for (int i = 0; i < batch->count; i++)
        request_starting(batch->entries[i]);
}

#endif
