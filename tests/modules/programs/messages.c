/* Two ranks send to each other in every way that MPI has. */
#include "ledger.h"

enum {
    MANY = 200
};

static int rank, peer, out[1024], in[1024];

/* Rank 0 sends `bytes`, and rank 1 has room for more. */
static void blocking(void)
{
    static char space[4096];
    MPI_Status status;
    int count = 0;
    CALL(0, MPI_Buffer_attach(space, sizeof(space)));
    if (rank == 0) {
        for (int i = 0; i < 3; i++)
            CALL(8, MPI_Send(out, 2, MPI_INT, 1, 0, WORLD));
        CALL(12, MPI_Ssend(out, 3, MPI_INT, 1, 0, WORLD));
        CALL(40, MPI_Bsend(out, 5, MPI_DOUBLE, 1, 0, WORLD));
    } else {
        for (int i = 0; i < 3; i++)
            CALL(8, MPI_Recv(in, 100, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE));
        CALL(0, MPI_Probe(0, 0, WORLD, MPI_STATUS_IGNORE));
        CALL(12, MPI_Recv(in, 100, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status));
        CALL(0, MPI_Get_count(&status, MPI_INT, &count));
        REQUIRE(count == 3 && status.MPI_SOURCE == 0);
        CALL(40, MPI_Recv(in, 100, MPI_DOUBLE, 0, 0, WORLD, MPI_STATUS_IGNORE));
    }
    CALL(0, MPI_Send(out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD));
    CALL(0, MPI_Recv(in, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE));
    CALL(28, MPI_Sendrecv(out, 7, MPI_INT, peer, 0, in, 99, MPI_INT, peer, 0, WORLD, &status));
    CALL(24, MPI_Sendrecv_replace(in, 6, MPI_INT, peer, 0, peer, 0, WORLD, MPI_STATUS_IGNORE));
}

static void post(MPI_Request requests[3])
{
    CALL(20, MPI_Irecv(in, 100, MPI_INT, peer, 1, WORLD, &requests[0]));
    requests[1] = MPI_REQUEST_NULL;
    CALL(20, MPI_Isend(out, 5, MPI_INT, peer, 1, WORLD, &requests[2]));
}

static void waits(void)
{
    MPI_Request requests[3];
    MPI_Status statuses[3];
    int index = 0, indices[3], count = 0;
    post(requests);
    for (int i = 0; i < 3; i++)
        CALL(0, MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
    post(requests);
    CALL(0, MPI_Waitall(3, requests, statuses));
    REQUIRE(statuses[0].MPI_TAG == 1);
    post(requests);
    while (index != MPI_UNDEFINED)
        CALL(0, MPI_Waitany(3, requests, &index, MPI_STATUS_IGNORE));
    post(requests);
    while (count != MPI_UNDEFINED)
        CALL(0, MPI_Waitsome(3, requests, &count, indices, MPI_STATUSES_IGNORE));
}

static void tests(void)
{
    MPI_Request requests[3];
    int flag = 0, index = 0, indices[3], count = 0;
    post(requests);
    for (int i = 0; i < 3; i += flag)
        CALL(0, MPI_Test(&requests[i], &flag, MPI_STATUS_IGNORE));
    post(requests);
    for (flag = 0; !flag;)
        CALL(0, MPI_Testall(3, requests, &flag, MPI_STATUSES_IGNORE));
    post(requests);
    for (flag = 0; !flag || index != MPI_UNDEFINED;)
        CALL(0, MPI_Testany(3, requests, &index, &flag, MPI_STATUS_IGNORE));
    post(requests);
    while (count != MPI_UNDEFINED)
        CALL(0, MPI_Testsome(3, requests, &count, indices, MPI_STATUSES_IGNORE));
    post(requests);
    for (int seen = 0; seen < 2; seen += flag)
        CALL(0, MPI_Request_get_status(requests[0], &flag, MPI_STATUS_IGNORE));
    CALL(0, MPI_Waitall(3, requests, MPI_STATUSES_IGNORE));
}

/* Small sends are complete at once and share a handle, which the program moves elsewhere. */
static void equal_handles(void)
{
    MPI_Request request, requests[2 * MANY];
    for (int i = 0; i < MANY; i++) {
        CALL(4, MPI_Isend(out, 1, MPI_INT, peer, 2, WORLD, &request));
        requests[i] = request;
        CALL(4, MPI_Irecv(&in[i], 1, MPI_INT, peer, 2, WORLD, &requests[MANY + i]));
    }
    CALL(0, MPI_Waitall(2 * MANY, requests, MPI_STATUSES_IGNORE));
}

static void persistent(void)
{
    MPI_Request requests[2];
    CALL(3 * 16, MPI_Recv_init(in, 100, MPI_INT, peer, 3, WORLD, &requests[0]));
    CALL(3 * 16, MPI_Send_init(out, 4, MPI_INT, peer, 3, WORLD, &requests[1]));
    for (int i = 0; i < 2; i++) {
        CALL(0, MPI_Startall(2, requests));
        CALL(0, MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    }
    for (int i = 0; i < 2; i++)
        CALL(0, MPI_Start(&requests[i]));
    for (int i = 0; i < 4; i++) /* the last two find them inactive */
        CALL(0, MPI_Wait(&requests[i % 2], MPI_STATUS_IGNORE));
    for (int i = 0; i < 2; i++)
        CALL(0, MPI_Request_free(&requests[i]));
}

static void cancelled_and_freed(void)
{
    MPI_Request request;
    CALL(0, MPI_Irecv(in, 100, MPI_INT, peer, 99, WORLD, &request));
    CALL(0, MPI_Cancel(&request));
    CALL(0, MPI_Wait(&request, MPI_STATUS_IGNORE));
    CALL(44, MPI_Issend(out, 11, MPI_INT, peer, 4, WORLD, &request));
    CALL(0, MPI_Request_free(&request));
    CALL(44, MPI_Recv(in, 100, MPI_INT, peer, 4, WORLD, MPI_STATUS_IGNORE));
}

static void matched(void)
{
    MPI_Message message;
    MPI_Request requests[3];
    for (int i = 0; i < 2; i++)
        CALL(52, MPI_Isend(out, 13, MPI_INT, peer, 5, WORLD, &requests[i]));
    CALL(0, MPI_Mprobe(MPI_ANY_SOURCE, 5, WORLD, &message, MPI_STATUS_IGNORE));
    CALL(52, MPI_Mrecv(in, 100, MPI_INT, &message, MPI_STATUS_IGNORE));
    for (int flag = 0; !flag;)
        CALL(0, MPI_Improbe(peer, 5, WORLD, &flag, &message, MPI_STATUS_IGNORE));
    CALL(52, MPI_Imrecv(in, 100, MPI_INT, &message, &requests[2]));
    CALL(0, MPI_Waitall(3, requests, MPI_STATUSES_IGNORE));
    CALL(0, MPI_Mprobe(MPI_PROC_NULL, 5, WORLD, &message, MPI_STATUS_IGNORE));
    CALL(0, MPI_Mrecv(in, 100, MPI_INT, &message, MPI_STATUS_IGNORE));
}

/* The second round's datatype is likely to get the handle of the first. */
static void freed_while_pending(void)
{
    for (int blocks = 2; blocks < 4; blocks++) {
        MPI_Datatype type;
        MPI_Comm comm;
        MPI_Request requests[2];
        CALL(0, MPI_Comm_dup(WORLD, &comm));
        CALL(0, MPI_Type_vector(blocks, 1, 5, MPI_INT, &type));
        CALL(0, MPI_Type_commit(&type));
        CALL(blocks * 8, MPI_Irecv(in, 9, type, peer, 6, comm, &requests[0]));
        CALL(blocks * 8, MPI_Isend(out, 2, type, peer, 6, comm, &requests[1]));
        CALL(0, MPI_Type_free(&type));
        CALL(0, MPI_Comm_free(&comm));
        CALL(0, MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    }
}

#if MPI_VERSION >= 4
static void mpi_4(void)
{
    MPI_Request requests[2];
    MPI_Info none = MPI_INFO_NULL;
    CALL(60, MPI_Irecv_c(in, 100, MPI_INT, peer, 7, WORLD, &requests[0]));
    CALL(60, MPI_Send_c(out, 15, MPI_INT, peer, 7, WORLD));
    CALL(8, MPI_Isendrecv(out, 2, MPI_INT, peer, 8, in + 200, 9, MPI_INT, peer, 8, WORLD,
                          requests + 1));
    CALL(0, MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));

    if (rank == 0)
        CALL(2 * 48, MPI_Psend_init(out, 4, 3, MPI_INT, 1, 9, WORLD, none, &requests[0]));
    else
        CALL(2 * 48, MPI_Precv_init(in, 4, 3, MPI_INT, 0, 9, WORLD, none, &requests[0]));
    for (int i = 0; i < 2; i++) {
        CALL(0, MPI_Start(&requests[0]));
        if (rank == 0) {
            CALL(0, MPI_Pready(0, requests[0]));
            CALL(0, MPI_Pready_range(1, 3, requests[0]));
        }
        CALL(0, MPI_Wait(&requests[0], MPI_STATUS_IGNORE));
    }
    CALL(0, MPI_Request_free(&requests[0]));
}
#endif

/* The library calls this from inside MPI_Finalize. */
static int on_finalize(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)value, (void)extra;
    return CALL(68,
                MPI_Sendrecv_replace(in, 17, MPI_INT, peer, 0, peer, 0, WORLD, MPI_STATUS_IGNORE));
}

int main(int argc, char **argv)
{
    int flag = 0, key = 0;
    CALL(0, MPI_Initialized(&flag));
    CALL(0, MPI_Init(&argc, &argv));
    CALL(0, MPI_Comm_rank(WORLD, &rank));
    peer = 1 - rank;
    double began = CALL(0, MPI_Wtime());
    blocking();
    waits();
    tests();
    equal_handles();
    persistent();
    cancelled_and_freed();
    matched();
    freed_while_pending();
#if MPI_VERSION >= 4
    mpi_4();
#endif
    REQUIRE(CALL(0, MPI_Wtime()) > began);
    CALL(0, MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, NULL));
    CALL(0, MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL));
    CALL(0, MPI_Finalize());
    CALL(0, MPI_Finalized(&flag));
    return !flag;
}
