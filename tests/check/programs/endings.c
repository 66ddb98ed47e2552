/* Usage: endings fatal|returned|unfinalized|fetch|unseen. Runs with nothing between it and the
 * library. */
#include "mistakes.h"

#include <stdio.h>
#include <string.h>

static void write_while_fetching(int rank)
{
    int *memory, got[2] = {0, 0};
    MPI_Win win;
    MPI_Win_allocate(sizeof(got), 1, MPI_INFO_NULL, WORLD, &memory, &win);
    memory[0] = memory[1] = 7;
    MPI_Win_fence(0, win);
    MPI_Get(got, 1, MPI_INT, !rank, 0, 1, MPI_INT, win);
    MPI_Get(got + 1, 1, MPI_INT, !rank, 4, 1, MPI_INT, win); /* the spoilt get */
    got[1] = 42;
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
}

/* The second communicator gets the handle of the first. */
static void make_unseen(void)
{
    MPI_Comm comm;
    int size;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_free(&comm);
    PMPI_Comm_dup(WORLD, &comm);
    MPI_Comm_size(comm, &size);
    MPI_Comm_free(&comm);
}

int main(int argc, char **argv)
{
    int rank, class;
    MPI_Init(&argc, &argv); /* the start */
    MPI_Comm_rank(WORLD, &rank);
    if (strcmp(argv[1], "unfinalized") == 0)
        return MPI_Barrier(WORLD);
    if (strcmp(argv[1], "returned") == 0)
        MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (strcmp(argv[1], "fetch") == 0) {
        write_while_fetching(rank);
    } else if (strcmp(argv[1], "unseen") == 0) {
        make_unseen();
    } else if (rank == 1) {
        MPI_Error_class(MPI_Send(&rank, 1, MPI_INT, 5, 0, WORLD), &class); /* the bad send */
        printf("%s\n", class == MPI_ERR_RANK ? "MPI_ERR_RANK" : "another class");
    }
    MPI_Finalize();
    return 0;
}
