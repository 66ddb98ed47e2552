/* A PMPI tool that says how many barriers it saw. */
#include <mpi.h>
#include <stdio.h>

#ifdef TLS_BYTES
static __thread __attribute__((tls_model("initial-exec"))) int barriers[TLS_BYTES / sizeof(int)];
#else
static int barriers[1];
#endif

int MPI_Barrier(MPI_Comm comm)
{
    barriers[0]++;
    return PMPI_Barrier(comm);
}

int MPI_Finalize(void)
{
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        printf("tool saw %d barriers\n", barriers[0]);
    return PMPI_Finalize();
}
