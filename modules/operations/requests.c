/* The calls that start, complete, free or otherwise use requests. */
#include "batch.h"
#include "events.h"
#include "library.h"

int route_start(const function_t *function, strata_argument_t *arguments)
{
    batch_t batch;
    batch_open(&batch, function, arguments);
    for (int i = 0; i < batch.count; i++) {
        record_t *record = batch.records[i];
        if (record != NULL && !record->operation.active)
            operation_starting(record, &batch.call);
    }

    int error = call_run(&batch.call, function);
    for (int i = 0; i < batch.count; i++) {
        record_t *record = batch.records[i];
        if (record == NULL || (record->operation.active && error != MPI_SUCCESS))
            continue;
        /* The library has accepted it, so the last start ended where we could not see it. */
        if (record->operation.active) {
            operation_abandon(record, &batch.call);
            operation_starting(record, &batch.call);
        }
        operation_started(record, &batch.call, error);

        /* Open MPI swaps a request that it has not finished with for a new one. */
        if (batch.requests[i] != record->operation.request &&
            batch.requests[i] != MPI_REQUEST_NULL) {
            record->operation.request = batch.requests[i];
            registry_rename(record, (intptr_t)batch.requests[i]);
        }
    }
    batch_close(&batch);
    return error;
}

/* What a Wait or a Test returned. */
typedef struct answer {
    int error;
    bool in_status;       /* each status has an error of its own */
    MPI_Status *statuses; /* or NULL */
} answer_t;

/* `place` is that of the request's status. */
static void finish(batch_t *batch, const answer_t *answer, int index, int place)
{
    if (index < 0 || index >= batch->count || batch->records[index] == NULL)
        return;
    MPI_Status *status = answer->statuses != NULL ? &answer->statuses[place] : NULL;
    int error = answer->in_status && status != NULL ? status->MPI_ERROR : answer->error;
    if (error != MPI_ERR_PENDING)
        operation_finished(batch->records[index], &batch->call, error, status);
}

static void finish_answered(batch_t *batch, const answer_t *answer)
{
    const call_t *call = &batch->call;
    const int *flag = ARGUMENT_OR(call, FLAG, const int *, NULL);
    const int *index = ARGUMENT_OR(call, INDEX, const int *, NULL);
    const int *index_count = ARGUMENT_OR(call, INDEX_COUNT, const int *, NULL);
    /* MPICH 5 returns MPI_SUCCESS for a null pointer, if an error handler of the program's has run.
     */
    if ((HAS(call, FLAG) && (flag == NULL || !*flag)) || (HAS(call, INDEX) && index == NULL))
        return;
    if (index == NULL) {
        for (int i = 0; i < batch->count; i++)
            finish(batch, answer, i, i);
        return;
    }
    int count = index_count != NULL ? *index_count : 1;
    for (int i = 0; i < count && i < batch->count; i++)
        finish(batch, answer, index[i], i);
}

/* A failed operation is an answer like any other, but a call with bad arguments has set nothing. */
static STRATA_COLD void finish_failed(batch_t *batch, answer_t *answer)
{
    int class = MPI_ERR_UNKNOWN;
    library.Error_class(answer->error, &class);
    answer->in_status = class == MPI_ERR_IN_STATUS;
    if (class != MPI_ERR_ARG && class != MPI_ERR_REQUEST && class != MPI_ERR_COUNT)
        finish_answered(batch, answer);

    /* MPI_Testall may free some requests and yet say that not all are complete. */
    for (int i = 0; i < batch->count && !HAS(&batch->call, INDEX); i++)
        if (batch->requests[i] == MPI_REQUEST_NULL)
            finish(batch, answer, i, i);
}

static MPI_Status *provide_statuses(batch_t *batch)
{
    call_t *call = &batch->call;
    bool several = HAS(call, REQUEST_COUNT) && (HAS(call, INDEX_COUNT) || !HAS(call, INDEX));
    MPI_Status *statuses = STRATA_ARGUMENT_AS(MPI_Status *, ARGUMENT(call, STATUS));
    /* NOLINTNEXTLINE(bugprone-branch-clone,misc-redundant-expression): the two may differ */
    if (statuses != (several ? MPI_STATUSES_IGNORE : MPI_STATUS_IGNORE))
        return statuses;
    /* A library, or a tool below, sets this field only where there is an error. */
    for (int i = 0; i < (several ? batch->count : 1); i++)
        batch->statuses[i].MPI_ERROR = MPI_SUCCESS;
    ARGUMENT(call, STATUS) = (intptr_t)batch->statuses;
    call->public.status_ignored = true;
    return batch->statuses;
}

#ifdef OPEN_MPI
/* Open MPI's MPI_Waitall reports a failed persistent request only if statuses are ignored. Where we
 * have passed our own instead, we do what it would have done: run the first failed request's error
 * handler, and free them all. The request keeps its communicator alive. */
static void raise_hidden_errors(batch_t *batch, answer_t *answer)
{
    const strata_signature_t *function = batch->call.public.function;
    if (answer->statuses != batch->statuses || function->traits != 0 ||
        !HAS(&batch->call, REQUEST_COUNT))
        return;
    for (int i = 0; i < batch->count; i++) {
        int error = answer->statuses[i].MPI_ERROR;
        if (strata_likely(error == MPI_SUCCESS) || batch->records[i] == NULL ||
            batch->requests[i] == MPI_REQUEST_NULL)
            continue;
        if (answer->error == MPI_SUCCESS)
            library.Comm_call_errhandler(batch->records[i]->operation.description.comm, error);
        answer->error = MPI_ERR_IN_STATUS;
        library.Request_free((MPI_Request *)&batch->requests[i]);
    }
}
#endif

int route_wait(const function_t *function, strata_argument_t *arguments)
{
    batch_t batch;
    batch_open(&batch, function, arguments);
    answer_t answer = {.statuses = batch.count > 0 ? provide_statuses(&batch) : NULL};
    answer.error = call_run(&batch.call, function);
#ifdef OPEN_MPI
    if (answer.error == MPI_SUCCESS)
        raise_hidden_errors(&batch, &answer);
#endif
    if (batch.count > 0 && answer.error == MPI_SUCCESS)
        finish_answered(&batch, &answer);
    else if (batch.count > 0)
        finish_failed(&batch, &answer);
    batch_close(&batch);
    return answer.error;
}

int route_request_free(const function_t *function, strata_argument_t *arguments)
{
    batch_t batch;
    batch_open(&batch, function, arguments);
    int error = call_run(&batch.call, function);
    batch_close(&batch);
    return error;
}

/* MPI_Cancel and the calls on partitions, which other threads may make during a Wait. */
int route_request_use(const function_t *function, strata_argument_t *arguments)
{
    call_t call;
    call_open(&call, function, arguments);
    bool cancels = function->signature.kind == STRATA_KIND_CANCEL;
    handle_t handle = {SPACE_REQUEST, (intptr_t)ARGUMENT(&call, REQUEST), NULL};
    if (cancels) {
        const MPI_Request *request = STRATA_ARGUMENT_AS(const MPI_Request *, handle.value);
        handle.value = (intptr_t)(request != NULL ? *request : MPI_REQUEST_NULL);
        handle.variable = request;
    }
    record_t *record = registry_look(handle);
    strata_operation_t *operation = (strata_operation_t *)record;
    call.public.operations = &operation;
    call.public.operation_count = 1;
    if (cancels && record != NULL)
        __atomic_store_n(&operation->cancelling, true, __ATOMIC_RELAXED);

    int error = call_run(&call, function);
    if (record != NULL)
        registry_discard(record);
    return error;
}
