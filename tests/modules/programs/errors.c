/* Rank 0 of two makes erroneous calls, and prints the class of each and how often the handler ran.
 */
#include <mpi.h>
#include <stdio.h>

#define TRY(call) show(#call, call)
#define SELF MPI_COMM_SELF
#define NO_TYPE MPI_DATATYPE_NULL

static int handled, out[16], in[16];

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI prescribes the type */
static void count_error(MPI_Comm *comm, int *error, ...)
{
    (void)comm, (void)error;
    handled++;
}

static void show(const char *call, int error)
{
    int class = 0;
    MPI_Error_class(error, &class);
    printf("class %d, handled %d: %s\n", class, handled, call);
    handled = 0;
}

static void bad_arguments(void)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Datatype loose, none = NO_TYPE;
    MPI_Message message = MPI_MESSAGE_NULL;
    int flag = 0;
    MPI_Type_contiguous(2, MPI_INT, &loose);
    TRY(MPI_Send(out, 1, NO_TYPE, 0, 0, SELF));
    TRY(MPI_Send(out, 1, loose, 0, 0, SELF));
    TRY(MPI_Send(out, -1, MPI_INT, 0, 0, SELF));
    TRY(MPI_Send(out, 1, MPI_INT, 7, 0, SELF));
    TRY(MPI_Send(out, 1, MPI_INT, 0, 0, MPI_COMM_NULL));
    TRY(MPI_Send(out, 0, NO_TYPE, MPI_PROC_NULL, 0, SELF));
    TRY(MPI_Isend(out, 1, MPI_INT, 0, -5, SELF, &request));
    TRY(MPI_Recv_init(in, 1, NO_TYPE, 0, 0, SELF, &request));
    TRY(MPI_Bcast(in, 1, MPI_INT, 3, SELF));
    TRY(MPI_Allreduce(out, in, 1, MPI_INT, MPI_OP_NULL, SELF));
    TRY(MPI_Ibcast(in, 1, MPI_INT, 0, MPI_COMM_NULL, &request));
    TRY(MPI_Start(&request));
    TRY(MPI_Cancel(&request));
    TRY(MPI_Request_free(&request));
    TRY(MPI_Wait(NULL, MPI_STATUS_IGNORE));
    TRY(MPI_Waitall(-1, &request, MPI_STATUSES_IGNORE));
    TRY(MPI_Testall(2, NULL, &flag, MPI_STATUSES_IGNORE));
    TRY(MPI_Type_commit(&none));
    TRY(MPI_Type_free(&none));
    TRY(MPI_Mprobe(7, 0, SELF, &message, MPI_STATUS_IGNORE));
    TRY(MPI_File_write(MPI_FILE_NULL, out, 1, MPI_INT, MPI_STATUS_IGNORE));
    TRY(MPI_Put(out, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_WIN_NULL));
    TRY(MPI_Win_fence(0, MPI_WIN_NULL));

    MPI_Irecv(in, 1, MPI_INT, 0, 0, SELF, &request);
    TRY(MPI_Test(&request, NULL, MPI_STATUS_IGNORE));
    TRY(MPI_Waitany(1, &request, NULL, MPI_STATUS_IGNORE));
    MPI_Send(out, 1, MPI_INT, 0, 0, SELF);
    TRY(MPI_Wait(&request, MPI_STATUS_IGNORE));
}

enum {
    WAIT,
    WAITALL,
    WAITANY,
    WAITSOME,
    TEST,
    TESTALL,
    TESTANY,
    TESTSOME,
    FORMS,
};

/* Sets `done` unless the request is still active. */
static int try_form(int form, MPI_Request *request, MPI_Status *status, int *done)
{
    int index = 0;
    *done = 1;
    switch (form) {
    case WAIT:
        return MPI_Wait(request, status);
    case WAITALL:
        return MPI_Waitall(1, request, status);
    case WAITANY:
        return MPI_Waitany(1, request, &index, status);
    case WAITSOME:
        return MPI_Waitsome(1, request, done, &index, status);
    case TEST:
        return MPI_Test(request, done, status);
    case TESTALL:
        return MPI_Testall(1, request, done, status);
    case TESTANY:
        return MPI_Testany(1, request, &index, done, status);
    default:
        return MPI_Testsome(1, request, done, &index, status);
    }
}

/* Receives a message that is too long. Libraries differ by the request's kind and by the status. */
static void truncate_one(int form, int persistent, int ignored)
{
    MPI_Request request;
    MPI_Status status;
    int error = MPI_SUCCESS;
    if (persistent) {
        MPI_Recv_init(in, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
        MPI_Start(&request);
    } else {
        MPI_Irecv(in, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    }
    for (int done = 0; !done && error == MPI_SUCCESS;)
        error = try_form(form, &request, ignored ? MPI_STATUS_IGNORE : &status, &done);
    printf("form %d, persistent %d, ignored %d: ", form, persistent, ignored);
    show(request == MPI_REQUEST_NULL ? "gone" : "kept", error);
    if (request != MPI_REQUEST_NULL)
        MPI_Request_free(&request);
}

static void truncations(void)
{
    TRY(MPI_Recv(in, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    for (int i = 0; i < 4 * FORMS; i++)
        truncate_one(i / 4, i % 2, i / 2 % 2);
}

int main(int argc, char **argv)
{
    MPI_Errhandler handler;
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(SELF, handler);
    if (rank == 0) {
        bad_arguments();
        truncations();
    }
    for (int i = 0; rank == 1 && i <= 4 * FORMS; i++)
        MPI_Send(out, 4, MPI_INT, 0, 0, MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
