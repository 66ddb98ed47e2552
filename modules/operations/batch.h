/* The requests that one call names, with their records and room for their statuses. */
#ifndef OPERATIONS_BATCH_H
#define OPERATIONS_BATCH_H

#include "call.h"
#include "registry.h"

enum {
    BATCH_SMALL = 16
};

typedef struct batch {
    call_t call;
    int count;                   /* 0 if none of the requests has a record */
    const MPI_Request *requests; /* the program's, so the library's changes show */
    record_t **records;          /* claimed; NULL for a null or unknown request */
    MPI_Status *statuses;        /* `count` of them, not set */

    MPI_Request by_value;
    struct scratch *scratch;
    record_t *few_records[BATCH_SMALL];
    MPI_Status few_statuses[BATCH_SMALL];
} batch_t;

void batch_open(batch_t *batch, const function_t *function, strata_argument_t *arguments);

/* Releases the operations whose requests have become null, and gives up the other claims. */
void batch_close(batch_t *batch);

#endif
