/* Rank 1 asks rank 0 for work, and waits for the answer under the wrong tag. */
#include <mpi.h>
#include <stdio.h>

enum {
    QUESTION = 7,
    ANSWER = 8
};

int main(int argc, char **argv)
{
    int rank, work = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        MPI_Recv(&work, 1, MPI_INT, 1, QUESTION, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        work = 42;
        MPI_Send(&work, 1, MPI_INT, 1, ANSWER, MPI_COMM_WORLD);
    } else if (rank == 1) {
        MPI_Send(&work, 1, MPI_INT, 0, QUESTION, MPI_COMM_WORLD);
        MPI_Recv(&work, 1, MPI_INT, 0, QUESTION, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        printf("got work item %d\n", work);
    }
    MPI_Finalize();
    return 0;
}
