/* An extension for programs/opener.c that only initialises MPI. */
#include <mpi.h>
#include <stddef.h>

int entry(void)
{
    return MPI_Init(NULL, NULL);
}
