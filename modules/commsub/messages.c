/* Turns the events of point-to-point operations, and the calls that complete them, into callbacks.
 */
#include "modules/statuses.h"
#include "provider.h"

typedef struct slots {
    void *send, *receive;
    bool announced;
} slots_t;

static STRATA_THREAD_LOCAL void **wait_slot; /* of the Wait or Test in progress */

/* A partitioned message is one of all its partitions. */
#define ENVELOPE(side, comm)                                                                       \
    (side)->address, as_int((side)->count *((side)->blocks > 1 ? (side)->blocks : 1)),             \
        (side)->type, (side)->peer, (side)->tag, comm

static void end_receive(const strata_operation_t *operation, const strata_call_t *call, void **slot,
                        int type)
{
    const strata_buffer_t *side = &operation->description.receive;
    MPI_Status *status = operation->status, *all = status;
    int count = 1, index = call->function->kind == STRATA_KIND_RECEIVE ? -1 : 0;
    if (status != NULL && call->function->kind == STRATA_KIND_WAIT) {
        all = statuses_of(call);
        count = statuses_count(call);
        index = (int)(status - all);
    }
    bool matched = status != NULL && operation->outcome == STRATA_OUTCOME_DONE;
    CALL_BACK(receive_end, side->address,
              side->type_size > 0 ? as_int(operation->arrived / side->type_size) : 0, side->type,
              matched && side->peer == MPI_ANY_SOURCE ? status->MPI_SOURCE : side->peer,
              matched && side->tag == MPI_ANY_TAG ? status->MPI_TAG : side->tag,
              operation->description.comm, operation->error, slot,
              type == PNMPIMOD_COMM_P2P ? NULL : wait_slot, type, all, count, index);
}

static void notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                   void *storage)
{
    slots_t *slots = storage;
    if (event == STRATA_EVENT_STARTING)
        *slots = (slots_t){.announced = !in_callback};
    if (!slots->announced || in_callback)
        return;

    const strata_buffer_t *send = &operation->description.send;
    const strata_buffer_t *receive = &operation->description.receive;
    MPI_Comm comm = operation->description.comm;
    bool blocking = operation->function->mode == STRATA_MODE_BLOCKING;
    int type = blocking ? PNMPIMOD_COMM_P2P : PNMPIMOD_COMM_ASYNC_P2P;
    if (operation->function->kind != STRATA_KIND_RECEIVE) {
        if (event == STRATA_EVENT_STARTING)
            CALL_BACK(send_start, ENVELOPE(send, comm), &slots->send, type);
        else if (event == STRATA_EVENT_STARTED)
            CALL_BACK(send_posted, ENVELOPE(send, comm), &slots->send, type);
        else
            CALL_BACK(send_end, ENVELOPE(send, comm), operation->error, &slots->send,
                      blocking ? NULL : wait_slot, type);
    }
    if (operation->function->kind != STRATA_KIND_SEND) {
        if (event == STRATA_EVENT_STARTING)
            CALL_BACK(receive_start, ENVELOPE(receive, comm), &slots->receive, type);
        else if (event == STRATA_EVENT_STARTED)
            CALL_BACK(receive_posted, ENVELOPE(receive, comm), MPI_SUCCESS, &slots->receive, type);
        else
            end_receive(operation, call, &slots->receive, type);
    }
}

static unsigned events_for(const strata_signature_t *function)
{
    if (function->kind < STRATA_KIND_SEND || function->kind > STRATA_KIND_SENDRECV)
        return 0;
    return STRATA_EVENT_STARTING | STRATA_EVENT_COMPLETED |
           (function->mode != STRATA_MODE_BLOCKING ? STRATA_EVENT_STARTED : 0U);
}

const strata_observer_t message_observer = {.size = sizeof(message_observer),
                                            .events_for = events_for,
                                            .notify = notify,
                                            .storage = sizeof(slots_t)};

/* These are wrappers and not hooks, since the last callback must follow the call's events. */
#define COMPLETION(name, how, count, parameters, ...)                                              \
    STRATA_API int MPI_##name parameters                                                           \
    {                                                                                              \
        if (tool == NULL || in_callback)                                                           \
            return PMPI_##name(__VA_ARGS__);                                                       \
        void *slot = NULL, **outer = wait_slot;                                                    \
        CALL_BACK(wait_start, count, requests, how, &slot);                                        \
        wait_slot = &slot;                                                                         \
        int error = PMPI_##name(__VA_ARGS__);                                                      \
        wait_slot = outer;                                                                         \
        CALL_BACK(wait_end, how);                                                                  \
        return error;                                                                              \
    }

#define WAIT(which) (PNMPIMOD_COMM_WAIT | PNMPIMOD_COMM_##which)
#define TEST(which) (PNMPIMOD_COMM_TEST | PNMPIMOD_COMM_##which)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,misc-redundant-expression) */
COMPLETION(Wait, WAIT(ONE), 1, (MPI_Request * requests, MPI_Status *status), requests, status)
COMPLETION(Test, TEST(ONE), 1, (MPI_Request * requests, int *flag, MPI_Status *status), requests,
           flag, status)
COMPLETION(Waitany, WAIT(ANY), n, (int n, MPI_Request requests[], int *index, MPI_Status *status),
           n, requests, index, status)
COMPLETION(Testany, TEST(ANY), n,
           (int n, MPI_Request requests[], int *index, int *flag, MPI_Status *status), n, requests,
           index, flag, status)
COMPLETION(Waitsome, WAIT(SOME), n,
           (int n, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[]), n,
           requests, done, indices, statuses)
COMPLETION(Testsome, TEST(SOME), n,
           (int n, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[]), n,
           requests, done, indices, statuses)
COMPLETION(Waitall, WAIT(ALL), n, (int n, MPI_Request requests[], MPI_Status statuses[]), n,
           requests, statuses)
COMPLETION(Testall, TEST(ALL), n, (int n, MPI_Request requests[], int *flag, MPI_Status statuses[]),
           n, requests, flag, statuses)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,misc-redundant-expression) */
