/* Keeps an operation's state, and tells its followers of each change. */
#include "events.h"

#include "library.h"

#include <string.h>

static inline __attribute__((always_inline)) void notify(strata_event_t event, record_t *record,
                                                         call_t *call)
{
    const function_t *function = (const function_t *)record->operation.function;
    if (!(function->events & event))
        return;
    size_t count = function->follower_count;
    bool downwards = event <= STRATA_EVENT_STARTING;
    for (size_t i = 0; i < count; i++) {
        const follower_t *follower = &function->followers[downwards ? i : count - 1 - i];
        if (follower->events & event)
            follower->notify(event, &record->operation, &call->public,
                             strata_operation_storage(&record->operation, follower->storage_key));
    }
}

/* The flags are atomic for each_pending, and for an MPI_Cancel from another thread. */
static void set_flag(bool *flag, bool value)
{
    __atomic_store_n(flag, value, __ATOMIC_RELEASE);
}

static bool was_cancelled(const strata_operation_t *operation, const MPI_Status *status)
{
    if (status == NULL || !__atomic_load_n(&operation->cancelling, __ATOMIC_RELAXED))
        return false;
#ifdef OPEN_MPI
    return status->_cancelled != 0;
#else
    return (status->count_hi_and_cancelled & 1) != 0;
#endif
}

static MPI_Count bytes_arrived(const strata_operation_t *operation)
{
    const strata_buffer_t *room = &operation->description.receive;
    const strata_signature_t *function = operation->function;
    bool may_be_short =
        function->kind == STRATA_KIND_FILE_READ || function->kind == STRATA_KIND_SENDRECV ||
        (function->kind == STRATA_KIND_RECEIVE && function->places[STRATA_ROLE_PARTITIONS] == 0);
    if (operation->outcome != STRATA_OUTCOME_DONE)
        return 0;
    if (!may_be_short || operation->status == NULL)
        return room->bytes;
    /* Libraries leave the count unset in some statuses, as when there was nothing to read. */
    MPI_Count bytes = strata_status_bytes(operation->status);
    return bytes >= 0 && bytes < room->bytes ? bytes : room->bytes;
}

static void complete(record_t *record, call_t *call)
{
    record->operation.arrived = bytes_arrived(&record->operation);
    set_flag(&record->operation.active, false);
    notify(STRATA_EVENT_COMPLETED, record, call);
}

static void set_outcome(record_t *record, strata_outcome_t outcome, int error, MPI_Status *status)
{
    record->operation.outcome = outcome;
    record->operation.error = error;
    record->operation.status = status;
}

void operation_create(record_t *record, call_t *call)
{
    record->operation.function = call->public.function;
    record->operation.request = MPI_REQUEST_NULL;
    record->operation.status = NULL;
    record->reported = false;
    set_flag(&record->operation.active, false);
    memset(record + 1, 0, record_size - sizeof(*record));
    notify(STRATA_EVENT_CREATED, record, call);
}

void operation_starting(record_t *record, call_t *call)
{
    set_flag(&record->operation.cancelling, false);
    record->operation.status = NULL;
    record->reported = false;
    notify(STRATA_EVENT_STARTING, record, call);
}

void operation_started(record_t *record, call_t *call, int error)
{
    if (error != MPI_SUCCESS) {
        set_outcome(record, STRATA_OUTCOME_FAILED, error, NULL);
        complete(record, call);
        return;
    }
    set_flag(&record->operation.active, true);
    notify(STRATA_EVENT_STARTED, record, call);
}

void operation_finished(record_t *record, call_t *call, int error, MPI_Status *status)
{
    bool news = record->operation.active;
    if (!news && !record->reported)
        return;
    strata_outcome_t outcome = STRATA_OUTCOME_DONE;
    if (error != MPI_SUCCESS)
        outcome = STRATA_OUTCOME_FAILED;
    else if (was_cancelled(&record->operation, status))
        outcome = STRATA_OUTCOME_CANCELLED;
    set_outcome(record, outcome, error, status);
    record->reported = (call->public.function->traits & STRATA_TRAIT_KEEPS) != 0;
    if (status != NULL)
        notify(STRATA_EVENT_STATUS, record, call);
    if (news)
        complete(record, call);
}

void operation_abandon(record_t *record, call_t *call)
{
    if (record->operation.active) {
        set_outcome(record, STRATA_OUTCOME_UNKNOWN, MPI_SUCCESS, NULL);
        complete(record, call);
    }
}

void operation_release(record_t *record, call_t *call)
{
    operation_abandon(record, call);
    notify(STRATA_EVENT_RELEASED, record, call);
    library_release_comm(record->operation.description.communicator);
}
