/* Claims the records of a call's requests, in memory that is reused from call to call. */
#include "batch.h"

#include "events.h"
#include "lock.h"

#include <stdlib.h>

typedef struct scratch {
    struct scratch *next;
    size_t capacity;
    record_t *records[]; /* and as many statuses after them */
} scratch_t;

static atomic_flag lock = ATOMIC_FLAG_INIT;
static scratch_t *spare; /* one for each of the large calls that were ever in progress at once */

static scratch_t *scratch_take(size_t count)
{
    lock_take(&lock);
    scratch_t *scratch = spare;
    if (scratch != NULL)
        spare = scratch->next;
    lock_give(&lock);
    if (scratch != NULL && scratch->capacity >= count)
        return scratch;

    free(scratch);
    size_t capacity = count + count / 2;
    scratch = malloc(sizeof(*scratch) + capacity * (sizeof(record_t *) + sizeof(MPI_Status)));
    if (scratch != NULL)
        scratch->capacity = capacity;
    return scratch;
}

static void scratch_give(scratch_t *scratch)
{
    lock_take(&lock);
    scratch->next = spare;
    spare = scratch;
    lock_give(&lock);
}

void batch_open(batch_t *batch, const function_t *function, strata_argument_t *arguments)
{
    call_t *call = &batch->call;
    call_open(call, function, arguments);
    batch->count = 0;
    batch->scratch = NULL;
    batch->records = batch->few_records;
    batch->statuses = batch->few_statuses;

    int place = function->signature.places[STRATA_ROLE_REQUEST] - 1;
    bool by_value = function->signature.parameters[place] == STRATA_PARAMETER_REQUEST;
    batch->by_value = STRATA_ARGUMENT_AS(MPI_Request, arguments[place]);
    batch->requests =
        by_value ? &batch->by_value : STRATA_ARGUMENT_AS(const MPI_Request *, arguments[place]);
    int count = ARGUMENT_OR(call, REQUEST_COUNT, int, 1);
    if (count <= 0 || batch->requests == NULL)
        return;

    if (count > BATCH_SMALL) {
        batch->scratch = scratch_take((size_t)count);
        if (batch->scratch == NULL)
            return;
        batch->records = batch->scratch->records;
        batch->statuses = (MPI_Status *)(batch->records + batch->scratch->capacity);
    }
    if (registry_claim_requests(batch->requests, !by_value, count, batch->records) > 0)
        batch->count = count;
    call->public.operations = (strata_operation_t *const *)batch->records;
    call->public.operation_count = count;
}

void batch_close(batch_t *batch)
{
    bool claims_left = false;
    for (int i = 0; i < batch->count; i++) {
        record_t *record = batch->records[i];
        if (record != NULL && batch->requests[i] == MPI_REQUEST_NULL) {
            operation_release(record, &batch->call);
            registry_remove(record);
            batch->records[i] = NULL;
        }
        claims_left |= batch->records[i] != NULL;
    }
    if (claims_left)
        registry_unclaim_each(batch->records, batch->count);
    if (batch->scratch != NULL)
        scratch_give(batch->scratch);
}
