/* With STAND_IN, a library that stands in for MPI in a serial build; else a program that uses it.
 */
#include <stdio.h>

int MPI_Comm_size(int comm, int *size);
int mpi_barrier_(void);

#ifdef STAND_IN
int MPI_Comm_size(int comm, int *size)
{
    *size = comm + 1;
    return 0;
}

int mpi_barrier_(void)
{
    return 5;
}
#else
int main(void)
{
    int size;
    MPI_Comm_size(2, &size);
    printf("%d %d\n", size, mpi_barrier_());
    return 0;
}
#endif
