/* Divides a mixed batch by stack. */
#include "part.h"

#include <stdlib.h>

bool part_open(part_t *part, batch_t *batch)
{
    /* One block, with the most strictly aligned arrays first. */
    size_t room = (size_t)batch->count + 1;
    *part = (part_t){.batch = batch};
    part->statuses =
        calloc(room, sizeof(MPI_Status) + sizeof(MPI_Request) + 2 * sizeof(int) + sizeof(mark_t));
    if (part->statuses == NULL)
        return false;
    part->requests = (MPI_Request *)(part->statuses + room);
    part->places = (int *)(part->requests + room);
    part->indices = part->places + room;
    part->marks = (mark_t *)(part->indices + room);
    for (int i = 0; i < batch->count; i++)
        part->marks[i] = MARK_READY;
    return true;
}

void part_close(part_t *part)
{
    free(part->statuses);
}

bool part_take(part_t *part, mark_t mark, int limit)
{
    const batch_t *batch = part->batch;
    part->count = 0;
    for (int i = 0; i < batch->count && part->count < limit; i++) {
        route_t route = batch->entries[i] != NULL ? batch->entries[i]->route : batch->route;
        if (part->marks[i] != mark || (part->count > 0 && route != part->route))
            continue;
        part->marks[i] = MARK_OUT;
        part->route = route;
        part->places[part->count] = i;
        part->requests[part->count++] = batch->requests[i];
    }
    return part->count > 0;
}

void part_return(const part_t *part)
{
    for (int i = 0; i < part->count; i++)
        part->batch->requests[part->places[i]] = part->requests[i];
}

mark_t part_look(const part_t *part, int place)
{
    MPI_Status status;
    int flag = 0;
    /* A request that has failed is ready too: the call that follows reports it. */
    int error = library.Request_get_status(part->batch->requests[place], &flag, &status);
    return flag || error != MPI_SUCCESS ? MARK_READY : MARK_PENDING;
}
