/* Completes any or some requests of a mixed batch. No stack may block while another's request is
 * ready, so the library is asked which are, and only then does a stack get the program's call. */
#include "part.h"

#include <limits.h>

typedef struct search {
    part_t part;
    bool one;    /* Waitany or Testany */
    bool blocks; /* Waitany or Waitsome */
    bool active; /* some request may yet complete */
    bool polled; /* and only a test of its own will do */
    int found;
    int *indices;
    MPI_Status *statuses; /* for `found` results, or the value that ignores them */
    bool wants_statuses;
    int error;
} search_t;

static void survey(search_t *search)
{
    part_t *part = &search->part;
    search->active = search->polled = false;
    for (int i = 0; i < part->batch->count; i++) {
        const entry_t *entry = part->batch->entries[i];
        unsigned traits = entry != NULL ? entry->traits : 0;
        bool out = part->batch->requests[i] == MPI_REQUEST_NULL || (traits & TRAIT_IDLE);
        if (!out && (traits & TRAIT_FRAGILE)) {
            part->marks[i] = MARK_PENDING; /* a test will tell whether it is active */
            search->polled = true;
            continue;
        }
        part->marks[i] = out ? MARK_OUT : part_look(part, i);
        search->active |= part->marks[i] == MARK_PENDING;
        search->polled |=
            part->marks[i] == MARK_PENDING && (entry == NULL || (traits & TRAIT_POLLED));
    }
}

/* Returns how many members are done, or MPI_UNDEFINED if all are inactive. */
static int call_part(search_t *search, bool wait, MPI_Status *statuses)
{
    part_t *part = &search->part;
    int count = part->count, *indices = part->indices, done = 0, flag = wait;
    if (!search->one) {
        search->error =
            (wait ? BATCH_CALL(part->route, Waitsome) : BATCH_CALL(part->route, Testsome))(
                count, part->requests, &done, indices, statuses);
        return done;
    }
    indices[0] = MPI_UNDEFINED;
    if (wait)
        search->error = BATCH_CALL(part->route, Waitany)(count, part->requests, indices, statuses);
    else
        search->error =
            BATCH_CALL(part->route, Testany)(count, part->requests, indices, &flag, statuses);
    if (indices[0] != MPI_UNDEFINED)
        return 1;
    return flag && search->error == MPI_SUCCESS ? MPI_UNDEFINED : 0;
}

static void collect(search_t *search, bool wait)
{
    part_t *part = &search->part;
    MPI_Status *statuses = search->statuses;
    int done =
        call_part(search, wait, search->wants_statuses ? statuses + search->found : statuses);
    part_return(part);
    for (int i = 0; done == MPI_UNDEFINED && i < part->count; i++)
        part_note_idle(part, part->places[i]);
    search->active |= done == 0;

    /* Once one has failed, the statuses of earlier parts need an error field too. */
    if (search->wants_statuses && is_error_in_status(search->error))
        for (int i = 0; i < search->found; i++)
            statuses[i].MPI_ERROR = MPI_SUCCESS;
    for (int i = 0; i < done; i++) {
        int place = part->places[part->indices[i]];
        part_note_idle(part, place);
        search->indices[search->found++] = place;
    }
}

static bool has_result(const search_t *search)
{
    return search->found > 0 || search->error != MPI_SUCCESS;
}

static void run_round(search_t *search)
{
    part_t *part = &search->part;
    survey(search);
    while (search->error == MPI_SUCCESS && !(search->one && search->found > 0) &&
           part_take(part, MARK_READY, search->one ? 1 : INT_MAX))
        collect(search, search->blocks);

    /* A test that finds nothing is shown to one stack, unless all need it to advance. */
    bool tests = !search->blocks || search->polled;
    while (tests && !has_result(search) && part_take(part, MARK_PENDING, INT_MAX)) {
        collect(search, false);
        tests = search->polled;
    }
}

/* False if the whole call is to go to the first stack: no request is active, an argument is wrong,
 * or there is no memory. */
static bool run(search_t *search, batch_t *batch)
{
    if (search->indices == NULL || (search->wants_statuses && search->statuses == NULL) ||
        !part_open(&search->part, batch))
        return false;
    do
        run_round(search);
    while (search->blocks && search->active && !has_result(search));
    part_close(&search->part);
    if (search->one && search->found == 0)
        search->indices[0] = MPI_UNDEFINED;
    return search->active || has_result(search);
}

int mixed_Waitany(batch_t *batch, int *index, MPI_Status *status)
{
    search_t search = {.one = true,
                       .blocks = true,
                       .indices = index,
                       .statuses = status,
                       .wants_statuses = status != MPI_STATUS_IGNORE};
    if (!run(&search, batch))
        return BATCH_CALL(batch->route, Waitany)(batch->count, batch->requests, index, status);
    return search.error;
}

int mixed_Testany(batch_t *batch, int *index, int *flag, MPI_Status *status)
{
    search_t search = {.one = true,
                       .indices = index,
                       .statuses = status,
                       .wants_statuses = status != MPI_STATUS_IGNORE};
    if (flag == NULL || !run(&search, batch))
        return BATCH_CALL(batch->route, Testany)(batch->count, batch->requests, index, flag,
                                                 status);
    *flag = search.found;
    return search.error;
}

static int complete_some(batch_t *batch, bool blocks, int *done, int *indices, MPI_Status *statuses)
{
    search_t search = {.blocks = blocks,
                       .indices = indices,
                       .statuses = statuses,
                       .wants_statuses = statuses != MPI_STATUSES_IGNORE};
    if (done == NULL || !run(&search, batch))
        return (blocks ? BATCH_CALL(batch->route, Waitsome) : BATCH_CALL(batch->route, Testsome))(
            batch->count, batch->requests, done, indices, statuses);
    *done = search.found;
    return search.error;
}

int mixed_Waitsome(batch_t *batch, int *done, int *indices, MPI_Status *statuses)
{
    return complete_some(batch, true, done, indices, statuses);
}

int mixed_Testsome(batch_t *batch, int *done, int *indices, MPI_Status *statuses)
{
    return complete_some(batch, false, done, indices, statuses);
}
