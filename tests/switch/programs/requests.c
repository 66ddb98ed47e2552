/* Two ranks, behind a switch that sends the communicators named a and b to the stacks a and b. */
#include "trace.h"

#include <unistd.h>

enum {
    MANY = 300
};

static MPI_Comm a, b;
static int rank, in[MANY], out[2] = {7, 8};
static MPI_Request r[MANY];
static MPI_Status statuses[MANY];

static void receive(int place, MPI_Comm comm)
{
    MPI_Irecv(&in[place], 1, MPI_INT, rank, place, comm, &r[place]);
}

/* Satisfies that receive, with `count` 2 to make it fail. */
static void deliver(int place, MPI_Comm comm, int count)
{
    MPI_Send(out, count, MPI_INT, rank, place, comm);
}

static void single_requests(void)
{
    int flag;
    MPI_Message message;
    receive(0, a);
    MPI_Test(&r[0], &flag, MPI_STATUS_IGNORE);
    MPI_Request_get_status(r[0], &flag, MPI_STATUS_IGNORE);
    MPI_Cancel(&r[0]);
    MPI_Wait(&r[0], MPI_STATUS_IGNORE);
    MPI_Wait(&r[0], MPI_STATUS_IGNORE);
    SEEN("a:Test a:Request_get_status a:Cancel a:Wait default:Wait");

    MPI_Isend(out, 1, MPI_INT, rank, 0, b, &r[0]);
    MPI_Mprobe(rank, 0, b, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Wait(&r[0], MPI_STATUS_IGNORE);
    MPI_Improbe(MPI_PROC_NULL, 0, a, &flag, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv(in, 1, MPI_INT, &message, &r[0]);
    MPI_Wait(&r[0], MPI_STATUS_IGNORE);
    SEEN("b:Mrecv b:Wait a:Wait");
}

static void equal_handles(void)
{
    MPI_Comm comms[] = {a, MPI_COMM_WORLD, b};
    for (int i = 0; i < 3; i++)
        MPI_Isend(out, 1, MPI_INT, MPI_PROC_NULL, 0, comms[i], &r[i]);
    CHECK(r[0] == r[1] && r[1] == r[2]);
    for (int i = 3; i-- > 0;)
        MPI_Wait(&r[i], MPI_STATUS_IGNORE);
    SEEN("b:Wait default:Wait a:Wait");

    /* Variables a power of two apart, as on the stacks of two threads. */
    static MPI_Request far[3][1 << 16];
    for (int i = 0; i < 3; i++)
        MPI_Isend(out, 1, MPI_INT, MPI_PROC_NULL, 0, comms[i], far[i]);
    for (int i = 3; i-- > 0;)
        MPI_Wait(far[i], MPI_STATUS_IGNORE);
    SEEN("b:Wait default:Wait a:Wait");

    for (int i = 0; i < MANY; i++) {
        MPI_Request request;
        MPI_Isend(out, 1, MPI_INT, MPI_PROC_NULL, 0, i % 3 ? b : a, &request);
        r[i] = request;
    }
    MPI_Waitall(MANY, r, MPI_STATUSES_IGNORE);
    SEEN("a:Waitall=100 b:Waitall=200");
}

static void all_of_a_mix(void)
{
    int flag;
    receive(0, a), receive(1, b), receive(3, a);
    r[2] = MPI_REQUEST_NULL;
    deliver(0, a, 1), deliver(3, a, 1);
    MPI_Testall(4, r, &flag, statuses);
    CHECK(!flag && r[0] != MPI_REQUEST_NULL && r[3] != MPI_REQUEST_NULL);
    deliver(1, b, 1);
    MPI_Testall(4, r, &flag, statuses);
    CHECK(flag && statuses[1].MPI_TAG == 1 && statuses[3].MPI_TAG == 3);
    CHECK(statuses[2].MPI_TAG == MPI_ANY_TAG);
    SEEN("b:Testall=0 a:Testall=2 b:Testall=1");

    receive(0, b), receive(1, a), receive(2, b);
    deliver(0, b, 1), deliver(1, a, 1), deliver(2, b, 1);
    MPI_Waitall(3, r, statuses);
    for (int i = 0; i < 3; i++)
        CHECK(statuses[i].MPI_TAG == i && r[i] == MPI_REQUEST_NULL);
    SEEN("b:Waitall=2 a:Waitall=1");
}

static void some_of_a_mix(void)
{
    int index, flag, done, indices[4];
    receive(0, a), receive(1, b), receive(2, b), receive(3, a);
    MPI_Testany(4, r, &index, &flag, statuses);
    CHECK(!flag && index == MPI_UNDEFINED);
    MPI_Testsome(4, r, &done, indices, statuses);
    CHECK(done == 0);
    deliver(2, b, 1);
    MPI_Testany(4, r, &index, &flag, statuses);
    CHECK(flag && index == 2 && statuses[0].MPI_TAG == 2);
    deliver(1, b, 1), deliver(3, a, 1);
    MPI_Waitsome(4, r, &done, indices, statuses);
    CHECK(done == 2 && indices[0] + indices[1] == 4);
    CHECK(statuses[0].MPI_TAG == indices[0] && statuses[1].MPI_TAG == indices[1]);
    SEEN("a:Testany=0 a:Testsome=0 b:Testany=1 b:Waitsome=1 a:Waitsome=1");

    /* The first stack's request completes only after the second's has. */
    if (rank == 0) {
        MPI_Irecv(in + 1, 1, MPI_INT, 1, 9, b, &r[1]);
        MPI_Waitany(2, r, &index, MPI_STATUS_IGNORE);
        CHECK(index == 1);
        SEEN("b:Waitany=1");
    } else {
        usleep(100000);
        MPI_Send(out, 1, MPI_INT, 0, 9, b);
    }
    deliver(0, a, 1);
    MPI_Waitany(2, r, &index, MPI_STATUS_IGNORE);
    SEEN("a:Waitany=1");
}

static void persistent_mix(void)
{
    int index, flag, done, indices[2];
    MPI_Recv_init(in, 1, MPI_INT, rank, 0, a, &r[0]);
    MPI_Recv_init(in + 1, 1, MPI_INT, rank, 1, b, &r[1]);
    MPI_Startall(2, r);
    deliver(0, a, 1);
    MPI_Waitany(2, r, &index, statuses);
    CHECK(index == 0);
    MPI_Testany(2, r, &index, &flag, statuses);
    CHECK(!flag);
    deliver(1, b, 1);
    MPI_Waitany(2, r, &index, statuses);
    CHECK(index == 1);
    MPI_Waitsome(2, r, &done, indices, statuses);
    CHECK(done == MPI_UNDEFINED);
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40100000
    SEEN("a:Startall b:Startall a:Testany=0 *b:Testany=0 b:Testany=0 a:Waitsome=0");
#else
    SEEN("a:Startall b:Startall a:Waitany=0 b:Testany=0 b:Waitany=0 a:Waitsome=0");
#endif

    MPI_Start(&r[0]);
    deliver(0, a, 1);
    MPI_Wait(&r[0], statuses);
    SEEN("a:Start a:Wait");
    MPI_Testany(2, r, &index, &flag, statuses);
    CHECK(flag && index == MPI_UNDEFINED);
    trace_clear();
    MPI_Request_free(&r[1]);
    MPI_Request_free(&r[0]);
    SEEN("b:Request_free a:Request_free");
}

/* A message from another rank, since Open MPI truncates its own without a word. */
static void post_failing_mix(void)
{
    for (int i = 0; i < 3; i++)
        MPI_Irecv(in + i, 1, MPI_INT, 1 - rank, i, i == 0 ? a : i == 1 ? b : MPI_COMM_WORLD, &r[i]);
    for (int i = 0; i < 3; i++) {
        MPI_Send(out, 1 + (i == 1), MPI_INT, 1 - rank, i, i == 0 ? a : i == 1 ? b : MPI_COMM_WORLD);
        statuses[i].MPI_ERROR = -1;
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void failing_mix(void)
{
    int done, indices[3];
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(b, MPI_ERRORS_RETURN);
    post_failing_mix();
    CHECK(class_of(MPI_Waitall(3, r, statuses)) == MPI_ERR_IN_STATUS);
    CHECK(statuses[0].MPI_ERROR == MPI_SUCCESS);
    CHECK(class_of(statuses[1].MPI_ERROR) == MPI_ERR_TRUNCATE);
    CHECK(statuses[2].MPI_ERROR == (r[2] == MPI_REQUEST_NULL ? MPI_SUCCESS : MPI_ERR_PENDING));
    MPI_Wait(&r[2], MPI_STATUS_IGNORE);

    post_failing_mix();
    CHECK(class_of(MPI_Waitsome(3, r, &done, indices, statuses)) == MPI_ERR_IN_STATUS);
    CHECK(done >= 2);
    for (int i = 0; i < done; i++)
        CHECK(class_of(statuses[i].MPI_ERROR) ==
              (indices[i] == 1 ? MPI_ERR_TRUNCATE : MPI_SUCCESS));
    MPI_Wait(&r[2], MPI_STATUS_IGNORE);
    trace_clear();
}

/* MPICH advances a file's request only while it is tested or waited for. */
static void file_in_a_mix(void)
{
    MPI_File file;
    int index;
    MPI_File_open(b, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    receive(0, a);
    MPI_File_iwrite_at(file, (MPI_Offset)4 * rank, out, 1, MPI_INT, &r[1]);
    MPI_Waitany(2, r, &index, MPI_STATUS_IGNORE);
    CHECK(index == 1);
    deliver(0, a, 1);
    MPI_File_iread_at(file, (MPI_Offset)4 * rank, in + 1, 1, MPI_INT, &r[1]);
    MPI_Waitall(2, r, statuses);
    CHECK(in[1] == out[0]);
    MPI_File_close(&file);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    a = named_copy(MPI_COMM_WORLD, "a");
    b = named_copy(MPI_COMM_WORLD, "b");
    trace_clear();
    single_requests();
    equal_handles();
    all_of_a_mix();
    some_of_a_mix();
    persistent_mix();
    failing_mix();
    file_in_a_mix();
    MPI_Finalize();
    fputs("passed\n", stdout);
    return 0;
}
