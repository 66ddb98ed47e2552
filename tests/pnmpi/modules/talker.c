/* Prints each kind of message, before MPI is up and on MPI_Barrier. MPI_Send is an error, and so is
 * the argument `fail`. */
#define PNMPI_MESSAGE_PREFIX "talker"

#include <pnmpi/debug_io.h>
#include <pnmpi/hooks.h>
#include <pnmpimod.h>

const char *PNMPI_ModuleName = "chatty";

static int number;

void PNMPI_RegistrationPoint(void)
{
    PNMPI_Service_RegisterService(&(PNMPI_Service_descriptor_t){.name = "talk", .sig = "ip"});
    PNMPI_Service_RegisterGlobal(&(PNMPI_Global_descriptor_t){"number", 'i', {.i = &number}});
    PNMPI_Debug(PNMPI_DEBUG_MODULE, "early %d%%\n", 100);
    if (PNMPI_Service_GetArgumentSelf("fail") != NULL)
        PNMPI_Error("told to fail\n") /* early error */
}

int MPI_Barrier(MPI_Comm comm)
{
    PNMPI_Debug(PNMPI_DEBUG_INIT, "first bit\n");
    PNMPI_Debug(PNMPI_DEBUG_MODULE, "second bit\n");
    PNMPI_Warning("warning %s\n", "text");
    return XMPI_Barrier(comm);
}

int MPI_Send(PNMPI_CONST void *data, int n, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    int rank;
    XMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1)
        PNMPI_Error("tag %d\n", tag); /* late error */
    return XMPI_Send(data, n, type, to, tag, comm);
}
