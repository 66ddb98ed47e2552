/* A PMPI tool whose own messages have one end inside MPI_Finalize and the other before it. */
#include <mpi.h>
#include <stdio.h>

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the request spans two functions */

static MPI_Comm own;
static MPI_Request request = MPI_REQUEST_NULL;
static int rank, early, late;

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    int error = PMPI_Init_thread(argc, argv, required, provided);
    PMPI_Comm_dup(MPI_COMM_WORLD, &own);
    PMPI_Comm_rank(own, &rank);
    if (rank == 0)
        PMPI_Irecv(&late, 1, MPI_INT, 1, 1, own, &request);
    else
        PMPI_Send(&(int){11}, 1, MPI_INT, 0, 0, own);
    return error;
}

int MPI_Finalize(void)
{
    if (rank == 0) {
        PMPI_Recv(&early, 1, MPI_INT, 1, 0, own, MPI_STATUS_IGNORE);
        PMPI_Wait(&request, MPI_STATUS_IGNORE);
        printf("tool: %d %d\n", early, late);
    } else {
        PMPI_Ssend(&(int){22}, 1, MPI_INT, 0, 1, own);
    }
    PMPI_Comm_free(&own);
    return PMPI_Finalize();
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
