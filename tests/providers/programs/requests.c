/* Completes every kind of request with every form of Wait and Test, on several threads, and checks
 * that each completion comes once, in that call, with that request's own storage. Two ranks. */
#include "bridge.h"
#include "forms.h"

#include <pthread.h>
#include <string.h>

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker) */

enum {
    THREADS = 2
};

/* What became of one request. Its storage points here. */
typedef struct fate {
    int completions, releases, world_peer;
    strata_outcome_t outcome;
    const char *completed_in;
    MPI_Count arrived;
    uint64_t identity;
} fate_t;

static _Thread_local fate_t *next_fate;
static int rank;

static void notify(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                   void *storage)
{
    fate_t **fate = storage;
    if (event == STRATA_EVENT_CREATED) {
        CHECK(*fate == NULL);
        *fate = next_fate;
        next_fate = NULL;
    } else if (*fate != NULL && event == STRATA_EVENT_COMPLETED) {
        const strata_comm_t *comm = operation->description.communicator;
        **fate = (fate_t){(*fate)->completions + 1,
                          (*fate)->releases,
                          strata_operation_world_peer(operation, &operation->description.receive),
                          operation->outcome,
                          call->function->name,
                          operation->arrived,
                          comm != NULL ? comm->identity : 0};
    } else if (*fate != NULL && event == STRATA_EVENT_RELEASED) {
        (*fate)->releases++;
    }
}

static void finish(int form, MPI_Request *requests, const fate_t *fate, strata_outcome_t outcome)
{
    int before = fate->completions;
    complete_by(form, requests);
    CHECK(fate->completions == before + 1 && fate->outcome == outcome);
    CHECK(strcmp(fate->completed_in, form_names[form]) == 0);
    CHECK(fate->releases == (requests[1] == MPI_REQUEST_NULL));
}

static int query(void *state, MPI_Status *status)
{
    (void)state;
    status->MPI_SOURCE = status->MPI_TAG = MPI_UNDEFINED;
    MPI_Status_set_cancelled(status, 0);
    return MPI_Status_set_elements(status, MPI_BYTE, 0);
}

static int forget(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int cancel(void *state, int complete)
{
    (void)complete;
    return forget(state);
}

static void one_shots(int form, MPI_Comm comm, int peer)
{
    MPI_Request requests[2] = {MPI_REQUEST_NULL}, *request = &requests[1];
    fate_t fates[4] = {0};
    int in[4], out[2] = {0};
    next_fate = &fates[0];
    MPI_Irecv(in, 4, MPI_INT, MPI_ANY_SOURCE, 1, comm, request);
    MPI_Send(out, 2, MPI_INT, peer, 1, comm);
    finish(form, requests, &fates[0], STRATA_OUTCOME_DONE);
    CHECK(fates[0].arrived == 8 && fates[0].world_peer == 1 - rank);

    next_fate = &fates[1];
    MPI_Irecv(in, 4, MPI_INT, peer, 99, comm, request);
    MPI_Cancel(request);
    finish(form, requests, &fates[1], STRATA_OUTCOME_CANCELLED);

    next_fate = &fates[2];
    MPI_Grequest_start(query, forget, cancel, NULL, request);
    CHECK(form % 2 == 0 || (!try_form(form, requests) && fates[2].completions == 0));
    MPI_Grequest_complete(*request);
    finish(form, requests, &fates[2], STRATA_OUTCOME_DONE);

    next_fate = &fates[3];
    MPI_Ibarrier(comm, request);
    finish(form, requests, &fates[3], STRATA_OUTCOME_DONE);
}

static void persistent(MPI_Comm comm, int peer)
{
    MPI_Request requests[2] = {MPI_REQUEST_NULL};
    fate_t fate = {0};
    int in[FORMS], out[FORMS] = {0};
    next_fate = &fate;
    MPI_Recv_init(in, FORMS, MPI_INT, peer, 2, comm, &requests[1]);
    for (int form = 0; form < FORMS; form++) {
        MPI_Start(&requests[1]);
        MPI_Send(out, form, MPI_INT, peer, 2, comm);
        finish(form, requests, &fate, STRATA_OUTCOME_DONE);
        CHECK(fate.arrived == 4L * form);
        try_form(form, requests); /* while it is inactive */
    }
    MPI_Request_free(&requests[1]);
    CHECK(fate.completions == FORMS && fate.releases == 1);
}

static void partitioned(MPI_Comm comm, int peer)
{
#if MPI_VERSION >= 4
    MPI_Request requests[2] = {MPI_REQUEST_NULL};
    fate_t fate = {0};
    int data[6] = {0};
    next_fate = &fate;
    if (rank == 0)
        MPI_Psend_init(data, 3, 2, MPI_INT, peer, 3, comm, MPI_INFO_NULL, &requests[1]);
    else
        MPI_Precv_init(data, 3, 2, MPI_INT, peer, 3, comm, MPI_INFO_NULL, &requests[1]);
    for (int form = 0; form < FORMS; form++) {
        /* MPICH 4.0 fails in it for a partitioned request. */
        if (strcmp(form_names[form], "MPI_Testall") == 0)
            continue;
        MPI_Start(&requests[1]);
        if (rank == 0)
            MPI_Pready_range(0, 2, requests[1]);
        finish(form, requests, &fate, STRATA_OUTCOME_DONE);
        CHECK(fate.arrived == 24L * rank);
    }
    MPI_Request_free(&requests[1]);
    CHECK(fate.releases == 1);
#endif
    (void)comm, (void)peer;
}

/* Both libraries give all of these the same handle. */
static void twins(MPI_Comm comm)
{
    MPI_Request requests[FORMS + 1][2];
    fate_t fates[FORMS + 1] = {0};
    for (int i = 0; i <= FORMS; i++) {
        next_fate = &fates[i];
        requests[i][0] = MPI_REQUEST_NULL;
        MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, comm, &requests[i][1]);
    }
    CHECK(requests[0][1] == requests[1][1]);
    MPI_Request_free(&requests[FORMS][1]);
    CHECK(fates[FORMS].outcome == STRATA_OUTCOME_UNKNOWN && fates[FORMS].releases == 1);
    for (int form = FORMS - 1; form >= 0; form--)
        finish(form, requests[form], &fates[form], STRATA_OUTCOME_DONE);
}

static void outliving_the_communicator(MPI_Comm comm, int peer)
{
    MPI_Request requests[2] = {MPI_REQUEST_NULL};
    fate_t fate = {.identity = 0};
    uint64_t identity = bridge_find()->comms->find(comm)->identity;
    next_fate = &fate;
    MPI_Irecv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 4, comm, &requests[1]);
    MPI_Send(NULL, 0, MPI_INT, peer, 4, comm);
    MPI_Comm_free(&comm);
    finish(0, requests, &fate, STRATA_OUTCOME_DONE);
    CHECK(fate.identity == identity && fate.world_peer == 1 - rank);
}

/* Its ranks are in the reverse order of the world's. */
static void *work(void *reversed)
{
    MPI_Comm comm = *(MPI_Comm *)reversed;
    for (int form = 0; form < FORMS; form++)
        one_shots(form, comm, rank);
    persistent(comm, rank);
    twins(comm);
    outliving_the_communicator(comm, rank);
    return NULL;
}

int main(void)
{
    MPI_Comm comms[THREADS];
    pthread_t threads[THREADS];
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    bridge_t *bridge = bridge_find();
    int alive = bridge->comms_alive;
    bridge->notify = notify;
    partitioned(MPI_COMM_WORLD, 1 - rank);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comms[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, &comms[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    CHECK(bridge->comms_alive == alive);
    printf("all true\n");
    return MPI_Finalize();
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
