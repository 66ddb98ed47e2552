/* Finds a program that writes to the buffer of an MPI_Get before the operation is complete.
 *
 * The library may deliver at any time, so a change alone proves nothing. But it stores each byte
 * only once. And if it has delivered early, a second MPI_Get of ours shows what should be there. */
#include "flight.h"
#include "window.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    WATCHED = 4096,
    MOST_FETCHES = 256, /* at one time */
    SITES = 256,
    ALWAYS = 16, /* of each site's first operations are repeated */
    THEN_EVERY = 64,
};

struct fetch {
    const unsigned char *buffer;
    size_t size;
    bool synchronising, repeated;
    unsigned char *issued, *before, *expected;
};

static _Atomic unsigned counts[SITES], fetches;

static bool is_due(const strata_operation_t *operation)
{
    unsigned count = counts[place_of_operation(operation).site->number % SITES]++;
    return count < ALWAYS || count % THEN_EVERY == 0;
}

fetch_t *fetch_begin(const strata_operation_t *operation)
{
    const strata_description_t *get = &operation->description;
    const strata_type_t *type = check.datatypes->find(get->receive.type);
    char *start;
    if (operation->function->kind != STRATA_KIND_GET ||
        operation->function->mode != STRATA_MODE_EPOCH || threads_are_concurrent() ||
        fetches >= MOST_FETCHES || flight_is_contested(operation) || type == NULL ||
        get->receive.bytes <= 0 ||
        !strata_type_span(type, get->receive.address, get->receive.count, &start))
        return NULL;
    size_t size = get->receive.bytes < WATCHED ? (size_t)get->receive.bytes : WATCHED;
    fetch_t *fetch = memory_state((uintptr_t)start) == MEMORY_READABLE
                         ? malloc(sizeof(*fetch) + 3 * size)
                         : NULL;
    if (fetch == NULL)
        return NULL;
    fetches++;
    unsigned char *copies = (unsigned char *)(fetch + 1);
    *fetch = (fetch_t){(unsigned char *)start, size, false, false, copies, copies + size,
                       copies + 2 * size};
    memcpy(fetch->issued, start, size);
    memcpy(fetch->expected, start, size);
    if (get->receive.bytes <= WATCHED && get->target_count <= WATCHED && is_due(operation))
        fetch->repeated =
            quiet.Get((void *)((uintptr_t)fetch->expected - (uintptr_t)type->true_lb),
                      (int)get->receive.count, get->receive.type, get->target, get->offset,
                      (int)get->target_count, get->target_type, get->window) == MPI_SUCCESS;
    return fetch;
}

void fetch_note_synchronising(fetch_t *fetch)
{
    fetch->synchronising = true;
    memcpy(fetch->before, fetch->buffer, fetch->size);
}

void fetch_end(fetch_t *fetch, const strata_operation_t *operation, const strata_call_t *call)
{
    bool twice = false, wrong = false;
    if (fetch->synchronising && !flight_is_contested(operation) &&
        memcmp(fetch->issued, fetch->before, fetch->size) != 0) {
        for (size_t i = 0; i < fetch->size; i++) {
            bool changed = fetch->issued[i] != fetch->before[i];
            twice |= changed && fetch->buffer[i] != fetch->before[i];
            wrong |= changed && fetch->repeated && fetch->buffer[i] != fetch->expected[i];
        }
    }
    /* The two operations may also differ because the target has changed between them. */
    if (twice || wrong)
        fault_report(&(fault_t){.kind = "buffer-race",
                                .severity = twice ? STRATA_ERROR : STRATA_WARNING,
                                .key = "changed",
                                .place = place_of_operation(operation),
                                .other = place_of_call(call)},
                     "the origin buffer of %s %s before %s completed the operation",
                     operation->function->name,
                     twice ? "was changed" : "seems to have been changed", call->function->name);
    free(fetch);
    fetches--;
}
