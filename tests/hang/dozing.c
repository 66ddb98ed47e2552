/* Rank 1 sleeps while the others wait for it. */
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1)
        sleep(600);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
