/* Makes mistakes on communicators that were never given a handler, and prints what came of them. */
#include "cases.h"

static void tell(MPI_Comm *comm, int *error, ...)
{
    (void)error;
    printf("handler of %s\n", *comm == WORLD ? "the world" : "another");
}

int main(void)
{
    MPI_Comm copy;
    MPI_Errhandler handler;
    begin(MPI_THREAD_SINGLE);
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_get_errhandler(copy, &handler);
    printf("fatal: %d\n", handler == MPI_ERRORS_ARE_FATAL);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    printf("failed: %d\n", MPI_Send(out, 1, MPI_INT, size, 0, MPI_COMM_SELF) != MPI_SUCCESS);
    MPI_Comm_create_errhandler(tell, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Send(out, 1, MPI_INT, size, 0, copy);
    MPI_Comm_set_errhandler(copy, MPI_ERRORS_ARE_FATAL);
    MPI_Send(out, 1, MPI_INT, size, 0, copy);
    return MPI_Finalize();
}
