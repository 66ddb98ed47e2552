/* A module that is written for PnMPI: it greets with a word from the configuration. */
#include <mpi.h>
#include <pnmpi/service.h>
#include <stdio.h>

int MPI_Init(int *argc, char ***argv)
{
    int rank, result = PMPI_Init(argc, argv);
    const char *word = PNMPI_Service_GetArgumentSelf("word");
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0 && word != NULL)
        printf("greet: %s\n", word);
    return result;
}
