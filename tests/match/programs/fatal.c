/* One mistake, by its name, at which the library ends the job or hangs; on three ranks. */
#include "cases.h"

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

int main(int argc, char **argv)
{
    const char *name = argv[argc - 1];
    begin(MPI_THREAD_SINGLE);
    if (strcmp(name, "count") == 0)
        MPI_Bcast(in, rank == 1 ? 1 : 2, MPI_INT, 0, WORLD); /* case count */
    else if (strcmp(name, "finalize") != 0)
        too_long(name);
    else if (rank != 1)
        MPI_Barrier(WORLD);
    return MPI_Finalize(); /* case finalize */
}
