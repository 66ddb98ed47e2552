/* Built twice: with -DEDITED it is the program after a day's work, and every line has moved. */
#include <mpi.h>

#ifdef EDITED
#line 108
#define ROUNDS 30
#define LENGTH 64
#else
#line 100
#define ROUNDS 10
#define LENGTH 16
#endif

int main(int argc, char **argv)
{
    int data[64] = {0};
    MPI_Init(&argc, &argv);
    for (int i = 0; i < ROUNDS; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Bcast(data, LENGTH, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Bcast(data, 1, MPI_INT, 0, MPI_COMM_WORLD);
#ifdef EDITED
    MPI_Scan(MPI_IN_PLACE, data, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
#else
    MPI_Allreduce(MPI_IN_PLACE, data, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
#endif
    MPI_Finalize();
    return 0;
}
