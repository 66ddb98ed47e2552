/* Passes a token round a ring of ranks, and sums what each has seen. */
#include <mpi.h>
#include <stdio.h>

enum {
    LAPS = 100
};

static int pass_token(int token, int rank, int size)
{
    int left = (rank + size - 1) % size;
    int right = (rank + 1) % size;
    MPI_Request sending;
    int received;
    MPI_Isend(&token, 1, MPI_INT, right, 0, MPI_COMM_WORLD, &sending);
    MPI_Recv(&received, 1, MPI_INT, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&sending, MPI_STATUS_IGNORE);
    return received;
}

int main(int argc, char **argv)
{
    int rank, size, total;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    int token = rank;
    int seen = 0;
    for (int step = 0; step < LAPS * size; step++) {
        token = pass_token(token, rank, size);
        seen += token;
    }

    MPI_Pcontrol(1); /* starts the next phase of a profile */
    MPI_Reduce(&seen, &total, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d ranks saw a total of %d\n", size, total);
    MPI_Finalize();
    return 0;
}
