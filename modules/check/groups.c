/* The further checks of the functions that take groups. */
#include "rules.h"

#include <inttypes.h>
#include <stdlib.h>

/* -1 unless it is safe to ask. */
static int size_of(MPI_Group group)
{
    int size = -1;
    if (group == MPI_GROUP_EMPTY)
        return 0;
    if (handle_is_live(STRATA_PARAMETER_GROUP, (intptr_t)group))
        quiet.Group_size(group, &size);
    return size;
}

int *group_translate(MPI_Group part, MPI_Group whole, int *count)
{
    int size = 0;
    quiet.Group_size(part, &size);
    int *ranks = calloc(2 * (size_t)size + 1, sizeof(int));
    if (ranks == NULL)
        return NULL;
    for (int i = 0; i < size; i++)
        ranks[size + i] = i;
    if (size > 0)
        quiet.Group_translate_ranks(part, size, ranks + size, whole, ranks);
    *count = size;
    return ranks;
}

static bool take(const strata_call_t *call, bool *taken, int64_t rank, int size)
{
    if (!rank_check(call, "member", rank, size))
        return false;
    if (taken[rank])
        return refuse(call, "rank", "rank %" PRId64 " is named twice", rank);
    taken[rank] = true;
    return true;
}

static bool take_range(const strata_call_t *call, bool *taken, const int *range, int size)
{
    int first = range[0], last = range[1], step = range[2];
    if (step == 0 || (step > 0 ? last < first : last > first))
        return refuse(call, "rank", "steps of %d do not lead from %d to %d", step, first, last);
    for (int64_t rank = first; step > 0 ? rank <= last : rank >= last; rank += step)
        if (!take(call, taken, rank, size))
            return false;
    return true;
}

static bool members_check(const strata_call_t *call, bool ranges)
{
    int size = size_of(ARGUMENT(call, 0, MPI_Group));
    const int *items = ARGUMENT(call, 2, const int *);
    bool *taken = size >= 0 ? calloc((size_t)size + 1, sizeof(bool)) : NULL;
    bool sound = true;
    for (int64_t i = 0; taken != NULL && sound && i < call->arguments[1]; i++)
        sound = ranges ? take_range(call, taken, &items[3 * i], size)
                       : take(call, taken, items[i], size);
    free(taken);
    return sound;
}

bool further_group_ranks(const strata_call_t *call)
{
    return members_check(call, false);
}

bool further_group_ranges(const strata_call_t *call)
{
    return members_check(call, true);
}

bool further_group_translate(const strata_call_t *call)
{
    int size = size_of(ARGUMENT(call, 0, MPI_Group));
    for (int64_t i = 0; size >= 0 && i < call->arguments[1]; i++) {
        int64_t rank = argument_item(call, 2, i);
        if (rank != MPI_PROC_NULL && !rank_check(call, "member", rank, size))
            return false;
    }
    return true;
}

/* Frees `whole`. */
static bool subset_check(const strata_call_t *call, MPI_Group part, MPI_Group whole,
                         const char *what)
{
    int count = 0, *ranks = size_of(part) > 0 ? group_translate(part, whole, &count) : NULL;
    bool sound = true;
    for (int i = 0; sound && i < count; i++)
        if (ranks[i] == MPI_UNDEFINED)
            sound = refuse(call, "group", "member %d of the group is not in the %s", i, what);
    free(ranks);
    quiet.Group_free(&whole);
    return sound;
}

bool further_comm_create(const strata_call_t *call)
{
    MPI_Comm comm = ARGUMENT(call, 0, MPI_Comm);
    MPI_Group whole;
    return check.comms->find(comm) == NULL || quiet.Comm_group(comm, &whole) != MPI_SUCCESS ||
           subset_check(call, ARGUMENT(call, 1, MPI_Group), whole, "communicator");
}

/* The way to the other group counts only at the leader. */
bool further_intercomm_create(const strata_call_t *call)
{
    const strata_comm_t *local = check.comms->find(ARGUMENT(call, 0, MPI_Comm));
    if (local == NULL || local->rank != call->arguments[1])
        return true;
    const strata_comm_t *bridge = check.comms->find(ARGUMENT(call, 2, MPI_Comm));
    return handle_check(call, STRATA_PARAMETER_COMM, call->arguments[2], "peer communicator") &&
           tag_check(call, (int)call->arguments[4]) &&
           (bridge == NULL ||
            rank_check(call, "remote leader", call->arguments[3], bridge->peers->size));
}

bool further_window_group(const strata_call_t *call)
{
    MPI_Group whole;
    return !handle_is_live(STRATA_PARAMETER_WINDOW, call->arguments[2]) ||
           quiet.Win_get_group(ARGUMENT(call, 2, MPI_Win), &whole) != MPI_SUCCESS ||
           subset_check(call, ARGUMENT(call, 0, MPI_Group), whole, "window");
}
