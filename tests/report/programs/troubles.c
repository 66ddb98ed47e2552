/* Does what its first argument names. Any further one becomes the name of a communicator. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

static void give_up(int code)
{
    /* the line before */
    MPI_Abort(MPI_COMM_WORLD, code); /* GIVES UP */
    /* the line after */
}

static void leak(void)
{
    MPI_Datatype first, second;
    MPI_Type_contiguous(2, MPI_INT, &first);  /* FIRST LEAK */
    MPI_Type_contiguous(3, MPI_INT, &second); /* SECOND LEAK */
}

static void race(void)
{
    static int sent, received;
    MPI_Request request;
    MPI_Isend(&sent, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request); /* RACES */
    MPI_Recv(&received, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    sent++;
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* COMPLETES */
}

void stay(int rank, const char *name)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_name(comm, name);
    for (int seconds = 0; rank == 1 && seconds < 600; seconds++)
        sleep(1); /* STAYS */
    MPI_Barrier(comm);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(argv[1], "abort") == 0)
        give_up(3);
    if (strcmp(argv[1], "leak") == 0)
        leak();
    if (strcmp(argv[1], "race") == 0 && rank == (argc > 2))
        race();
    if (strcmp(argv[1], "stay") == 0)
        stay(rank, argv[2]);
    MPI_Barrier(MPI_COMM_WORLD); /* MEETS */
    MPI_Finalize();
    return 0;
}
