/* Rank 2 stops in the seventh round, after its messages. Ranks have different numbers of messages,
 * rank 2 the most, and poll for them. */
#include <mpi.h>
#include <unistd.h>

static void exchange(int rank)
{
    for (int i = 0; i < (rank == 2 ? 5 : rank + 1); i++) {
        int in, out = 0, done = 0;
        MPI_Request request;
        MPI_Irecv(&in, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &request);
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        MPI_Send(&out, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE); /* the wait */
    }
}

int main(int argc, char **argv)
{
    int rank, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 1; round <= 10; round++) {
        exchange(rank);
        while (rank == 2 && round == 7)
            pause();
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* the sum */
    }
    MPI_Finalize();
    return 0;
}
