/* Rank 1 never joins a barrier on a communicator whose name is the first argument. The test puts
 * other text in place of the long function's name, and of the mark below. */
#include <mpi.h>
#include <unistd.h>

static void name_that_the_test_replaces_in_the_binary_______(void)
{
    for (;;)
        sleep(1); /* MARK */
}

int main(int argc, char **argv)
{
    int rank, token = 0;
    MPI_Comm comm;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_name(comm, argv[1]);
    MPI_Sendrecv_replace(&token, 1, MPI_INT, (rank + 1) % 3, 0, (rank + 2) % 3, 0, comm,
                         MPI_STATUS_IGNORE);
    if (rank == 1)
        name_that_the_test_replaces_in_the_binary_______();
    MPI_Barrier(comm);
    return MPI_Finalize();
}
