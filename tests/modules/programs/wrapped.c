/* A program with a PMPI wrapper of its own, through which two lines reach the library at the same
 * depth of the stack. */
#include <mpi.h>

static int barriers;

int MPI_Barrier(MPI_Comm comm)
{
    int error = PMPI_Barrier(comm);
    barriers++;
    return error;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 5; i++) {
        MPI_Barrier(MPI_COMM_WORLD); /* always */
        if (i % 2 == 0)
            MPI_Barrier(MPI_COMM_WORLD); /* at times */
    }
    MPI_Finalize();
    return barriers != 8;
}
