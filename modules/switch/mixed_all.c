/* Starts or completes all requests of a mixed batch, with one call for each stack. With a wrong
 * argument or no memory, the whole call goes to the first stack. */
#include "part.h"

#include <limits.h>

int mixed_Startall(batch_t *batch)
{
    /* Runs of neighbours, since programs rely on messages being matched in the array's order. */
    int error = MPI_SUCCESS;
    route_t route = batch->route;
    for (int first = 0, i = 1; i <= batch->count && error == MPI_SUCCESS; i++) {
        if (i < batch->count && (batch->entries[i] == NULL || batch->entries[i]->route == route))
            continue;
        error = BATCH_CALL(route, Startall)(i - first, batch->requests + first);
        first = i;
        route = i < batch->count ? batch->entries[i]->route : NULL;
    }
    return error;
}

/* Calls MPI_Testall with a flag, else MPI_Waitall, on the members and on `extra` more requests. */
static int call_part(part_t *part, int extra, int *flag, MPI_Status *statuses)
{
    bool wanted = statuses != MPI_STATUSES_IGNORE;
    MPI_Status *own = wanted ? part->statuses : MPI_STATUSES_IGNORE;
    for (int i = 0; wanted && i < part->count; i++)
        own[i] = statuses[part->places[i]];
    int count = part->count + extra;
    int error = flag != NULL ? BATCH_CALL(part->route, Testall)(count, part->requests, flag, own)
                             : BATCH_CALL(part->route, Waitall)(count, part->requests, own);
    part_return(part);
    for (int i = 0; wanted && i < part->count; i++)
        statuses[part->places[i]] = own[i];
    return error;
}

/* After a part has failed, every status must say what became of its request. */
static void explain_others(const part_t *part, int error, MPI_Status *statuses)
{
    if (statuses == MPI_STATUSES_IGNORE || !is_error_in_status(error))
        return;
    for (int i = 0, member = 0; i < part->batch->count; i++) {
        if (member < part->count && part->places[member] == i)
            member++;
        else if (part->marks[i] == MARK_OUT || part->batch->requests[i] == MPI_REQUEST_NULL)
            statuses[i].MPI_ERROR = MPI_SUCCESS;
        else
            statuses[i].MPI_ERROR = MPI_ERR_PENDING;
    }
}

/* One stack after the other cannot deadlock, since a wait advances all communication. */
static int complete_all(part_t *part, int *flag, MPI_Status *statuses)
{
    int error = MPI_SUCCESS;
    while (error == MPI_SUCCESS && part_take(part, MARK_READY, INT_MAX)) {
        /* A tool may hold a request back; once others are gone, the answer cannot be "not yet". */
        do
            error = call_part(part, 0, flag, statuses);
        while (error == MPI_SUCCESS && flag != NULL && !*flag);
    }
    explain_others(part, error, statuses);
    return error;
}

static int guard_query(void *state, MPI_Status *status)
{
    (void)state, (void)status;
    return MPI_SUCCESS;
}

static int guard_free(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int guard_cancel(void *state, int complete)
{
    (void)state, (void)complete;
    return MPI_SUCCESS;
}

/* MPI_Testall completes all requests or none. The stack of the pending one sees the call, which may
 * be what advances it, with one more request that keeps the library from completing any. */
static int test_in_vain(part_t *part, int pending, int *flag, MPI_Status *statuses)
{
    MPI_Request guard;
    part->marks[pending] = MARK_PENDING;
    part_take(part, MARK_PENDING, 1);
    *flag = 0;
    int error = library.Grequest_start(guard_query, guard_free, guard_cancel, NULL, &guard);
    if (error != MPI_SUCCESS)
        return error;
    part->requests[part->count] = guard;
    error = call_part(part, 1, flag, statuses);
    explain_others(part, error, statuses);
    library.Grequest_complete(guard);
    library.Request_free(&guard);
    return error;
}

/* A request that only its own tests advance must not stand still while another stack waits. */
static int advance_polled(part_t *part, MPI_Status *statuses)
{
    int error = MPI_SUCCESS, flag;
    for (bool again = true; again && error == MPI_SUCCESS;) {
        again = false;
        for (int i = 0; i < part->batch->count && error == MPI_SUCCESS; i++) {
            const entry_t *entry = part->batch->entries[i];
            if (entry == NULL || !(entry->traits & TRAIT_POLLED) ||
                part_look(part, i) == MARK_READY)
                continue;
            error = test_in_vain(part, i, &flag, statuses);
            part->marks[i] = MARK_READY;
            again = true;
        }
    }
    return error;
}

int mixed_Waitall(batch_t *batch, MPI_Status *statuses)
{
    part_t part;
    if ((statuses == NULL && statuses != MPI_STATUSES_IGNORE) || !part_open(&part, batch))
        return BATCH_CALL(batch->route, Waitall)(batch->count, batch->requests, statuses);
    int error = advance_polled(&part, statuses);
    if (error == MPI_SUCCESS)
        error = complete_all(&part, NULL, statuses);
    part_close(&part);
    return error;
}

static bool has_fragile(const batch_t *batch)
{
    for (int i = 0; i < batch->count; i++)
        if (batch->entries[i] != NULL && (batch->entries[i]->traits & TRAIT_FRAGILE))
            return true;
    return false;
}

int mixed_Testall(batch_t *batch, int *flag, MPI_Status *statuses)
{
    part_t part;
    if (flag == NULL || has_fragile(batch) ||
        (statuses == NULL && statuses != MPI_STATUSES_IGNORE) || !part_open(&part, batch))
        return BATCH_CALL(batch->route, Testall)(batch->count, batch->requests, flag, statuses);
    int pending = 0;
    while (pending < batch->count && part_look(&part, pending) == MARK_READY)
        pending++;
    int error = pending < batch->count ? test_in_vain(&part, pending, flag, statuses)
                                       : complete_all(&part, flag, statuses);
    part_close(&part);
    return error;
}
