/* Two ranks, behind a switch that sends size 1 to the stack `one` and size 2 to `two`. */
#include "trace.h"

static int handler_calls;

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    handler_calls++;
}

static void reuse_handles(int rank)
{
    for (int round = 0; round < 4; round++) {
        MPI_Comm comm;
        MPI_Comm_split(MPI_COMM_WORLD, round % 2 ? rank : 0, 0, &comm);
        MPI_Barrier(comm);
        MPI_Comm_free(&comm);
        SEEN(round % 2 ? "one:Barrier one:Comm_free" : "two:Barrier two:Comm_free");
    }
}

static void use_intercommunicator(int rank)
{
    MPI_Comm inter;
    MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, 0, &inter);
    MPI_Barrier(inter);
    MPI_Comm_free(&inter);
    SEEN("one:Barrier one:Comm_free");
}

static void use_window_and_file(void)
{
    MPI_Win window;
    MPI_File file;
    int *base;
    MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    SEEN("two:Win_fence two:Win_free");
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    trace_clear();
    MPI_File_sync(file);
    SEEN("two:File_sync");
    MPI_File_close(&file);
    trace_clear();
}

static void use_wrong_handles(void)
{
    MPI_Errhandler handler;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK(class_of(MPI_Barrier(MPI_COMM_NULL)) == MPI_ERR_COMM);
    CHECK(class_of(MPI_Barrier((MPI_Comm)0)) == MPI_ERR_COMM);
    CHECK(MPI_Wait(NULL, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    CHECK(MPI_Waitall(2, NULL, MPI_STATUSES_IGNORE) != MPI_SUCCESS);
    SEEN("default:Barrier default:Barrier default:Wait default:Waitall=0");

    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Errhandler_free(&handler);
    MPI_Barrier(MPI_COMM_NULL);
    CHECK(handler_calls == 1);
#ifdef MPICH_VERSION
    MPI_Barrier((MPI_Comm)MPI_INT);
    CHECK(handler_calls == 2);
#endif
    trace_clear();
}

int main(void)
{
    int rank, result;
    MPI_Init(NULL, NULL);
    SEEN("default:Init one:Init two:Init");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_SELF);
    MPI_Type_size(MPI_INT, &result);
    MPI_Comm_compare(MPI_COMM_WORLD, MPI_COMM_SELF, &result);
    SEEN("two:Barrier one:Barrier default:Type_size one:Comm_compare");
    reuse_handles(rank);
    use_intercommunicator(rank);
    use_window_and_file();
    use_wrong_handles();
    MPI_Finalize();
    SEEN("default:Finalize one:Finalize two:Finalize");
    fputs("passed\n", stdout);
    return 0;
}
