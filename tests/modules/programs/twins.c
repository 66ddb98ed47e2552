/* Two ranks wait for three small sends, which libraries give one handle, in another order than they
 * started them. */
#include <mpi.h>

int main(int argc, char **argv)
{
    MPI_Request sends[3], receives[3];
    int in[3], rank = 0, index = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD); /* a send that has to connect first is not complete at once */
    for (int i = 0; i < 3; i++) {
        MPI_Irecv(&in[i], 1, MPI_INT, 1 - rank, i + 1, MPI_COMM_WORLD, &receives[i]);
        MPI_Isend(&rank, 1, MPI_INT, 1 - rank, i + 1, MPI_COMM_WORLD, &sends[i]);
    }
    MPI_Wait(&sends[1], MPI_STATUS_IGNORE);
    MPI_Waitany(1, &sends[2], &index, MPI_STATUS_IGNORE);
    MPI_Waitall(1, &sends[0], MPI_STATUSES_IGNORE);
    MPI_Waitall(3, receives, MPI_STATUSES_IGNORE);
    MPI_Finalize();
    return 0;
}
