/* Finds the stacks of an array's requests. */
#include "batch.h"

#include <stdlib.h>
#include <strata/chain.h>

ledger_t requests;
ledger_t messages;
batch_ids_t batch_ids;

void batch_open(void)
{
#define FIND(name) batch_ids.name = strata_function_id("MPI_" #name);
    BATCH_CALLS(FIND)
#undef FIND
}

static inline void take(batch_t *batch, int i, entry_t *entry)
{
    batch->entries[i] = entry;
    if (entry == NULL || entry->route == batch->route)
        return;
    if (batch->route == NULL)
        batch->route = entry->route;
    else
        batch->mixed = true;
}

/* Only after all variables had their pick, so that a copy takes no entry that is another's. */
static void claim_copies(batch_t *batch)
{
    for (int i = 0; i < batch->count; i++)
        if (batch->entries[i] == NULL && batch->requests[i] != MPI_REQUEST_NULL)
            take(
                batch, i,
                ledger_claim_by_search(&requests, HANDLE(batch->requests[i]), &batch->requests[i]));
}

void batch_claim(batch_t *batch, int count, MPI_Request *array)
{
    bool copies = false;
    batch->entries = count > BATCH_ROOM ? malloc((size_t)count * sizeof(entry_t *)) : batch->room;
    if (array == NULL || batch->entries == NULL || count < 0)
        count = 0;
    batch->count = count;
    batch->requests = array;
    batch->route = NULL;
    batch->mixed = false;

    ledger_lock(&requests);
    for (int i = 0; i < count; i++) {
        entry_t *entry = ledger_claim_by_hint(&requests, HANDLE(array[i]), &array[i]);
        copies |= entry == NULL && array[i] != MPI_REQUEST_NULL;
        take(batch, i, entry);
    }
    if (copies)
        claim_copies(batch);
    ledger_unlock(&requests);
    if (batch->route == NULL)
        batch->route = route_of(CHOICE_NONE);
}

void batch_settle(batch_t *batch)
{
    ledger_lock(&requests);
    for (int i = 0, count = batch->count; i < count; i++)
        if (batch->entries[i] != NULL)
            ledger_release(&requests, batch->entries[i], batch->requests[i] == MPI_REQUEST_NULL);
    ledger_unlock(&requests);
    if (batch->entries != batch->room)
        free(batch->entries);
}
