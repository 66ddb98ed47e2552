/* Usage: fatal [threads] NAME. One mistake, at which the job ends or hangs; on three ranks. */
#include "cases.h"

#include <unistd.h>

#include <stdbool.h>

static void give_up(MPI_Comm *comm, int *error, ...)
{
    (void)error;
    MPI_Abort(*comm, 3);
}

/* The sender is then inside the library, and can answer no question. */
static void too_long(const char *way)
{
    MPI_Request requests[2];
    MPI_Errhandler handler;
    MPI_Comm_get_errhandler(WORLD, &handler);
    if (handler != MPI_ERRORS_ARE_FATAL)
        exit(1);
    if (strcmp(way, "handler") == 0)
        MPI_Comm_create_errhandler(give_up, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Errhandler_free(&handler);
    if (rank == 0) {
        MPI_Send(out, 2, MPI_INT, 1, 0, WORLD);
        MPI_Send(out, 4000, MPI_INT, 1, 0, WORLD); /* the long send */
        MPI_Recv(in, 1, MPI_INT, 1, 0, WORLD, IGNORE);
    } else if (rank == 1 && strcmp(way, "wait") == 0) {
        MPI_Irecv(in, 2, MPI_INT, 0, 0, WORLD, &requests[0]);
        MPI_Irecv(in + 1, 2, MPI_INT, 0, 0, WORLD, &requests[1]); /* case wait */
        MPI_Waitall(2, requests, (MPI_Status[2]){0});
    } else if (rank == 1) {
        for (int i = 0; i < 2; i++)
            MPI_Recv(in, 2, MPI_INT, 0, 0, WORLD, IGNORE); /* case receive, case handler */
    }
}

/* The receive that the library refuses takes no message, so the next one meets it. */
static void abort_after_unsafe(void)
{
    MPI_Request request;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (rank == 2)
        MPI_Barrier(WORLD);
    if (rank == 0)
        MPI_Isend(out, 1, MPI_INT, 1, 1, WORLD, &request);
    MPI_Send(out, 1, MPI_INT, 1 - rank, 0, WORLD); /* case unsafe */
    MPI_Recv(in, 1, MPI_INT, 1 - rank, 0, WORLD, IGNORE);
    if (rank == 0)
        MPI_Barrier(WORLD);
    MPI_Recv(in, -1, MPI_INT, 0, 1, WORLD, IGNORE);
    MPI_Irecv(in, 1, MPI_FLOAT, 0, 1, WORLD, &request); /* case unfinished */
    MPI_Abort(WORLD, 3);
    pause(); /* in MPICH 5 it may return before the launcher ends the job */
}

/* Open MPI would buffer it but for the header, and so writes all of it. */
static void just_eager(bool crosswise)
{
    if (rank == 0 || (rank == 1 && crosswise))
        MPI_Send(out, 4040, MPI_CHAR, 1 - rank, 0, WORLD);
    if (rank == 1 || (rank == 0 && crosswise))
        MPI_Recv(in, crosswise ? 4040 : 8, MPI_CHAR, 1 - rank, 0, WORLD, IGNORE);
    MPI_Barrier(WORLD);
}

int main(int argc, char **argv)
{
    const char *name = argv[argc - 1];
    begin(argc > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
    if (strcmp(name, "count") == 0)
        MPI_Bcast(in, rank == 1 ? 1 : 2, MPI_INT, 0, WORLD); /* case count */
    else if (strcmp(name, "margin") == 0 || strcmp(name, "overrun") == 0)
        just_eager(strcmp(name, "margin") == 0);
    else if (strcmp(name, "abort") == 0)
        abort_after_unsafe();
    else if (strcmp(name, "rank") == 0 && rank == 1)
        MPI_Send(out, 1, MPI_INT, size, 0, WORLD);
    else if (strcmp(name, "finalize") != 0 && strcmp(name, "rank") != 0)
        too_long(name);
    else if (rank != 1)
        MPI_Barrier(WORLD);
    return MPI_Finalize(); /* case finalize */
}
