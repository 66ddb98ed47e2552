/* A PnMPI module that stamps each MPI_Send with a counter, and prints the sum of the stamps that
 * MPI_Recv and MPI_Waitall bring. */
#include <pb_mod.h>
#include <pnmpimod.h>
#include <stdio.h>

static PNMPIMOD_Piggyback_t carry;
static int *offset, *total;
static long sent, sum;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int MPI_Init(int *argc, char ***argv)
{
    PNMPI_modHandle_t pb, status;
    PNMPI_Service_descriptor_t size, data;
    PNMPI_Global_descriptor_t place, extension;
    if (PNMPI_Service_GetModuleByName(PNMPI_MODULE_PB, &pb) ||
        PNMPI_Service_GetModuleByName(PNMPI_MODULE_STATUS, &status) ||
        PNMPI_Service_GetServiceByName(pb, "piggyback-size", "i", &size) ||
        PNMPI_Service_GetServiceByName(pb, "piggyback", "ip", &data) ||
        PNMPI_Service_GetGlobalByName(pb, "piggyback-offset", 'i', &place) ||
        PNMPI_Service_GetGlobalByName(status, "total-status-extension", 'i', &extension))
        return MPI_ERR_OTHER;
    carry = (PNMPIMOD_Piggyback_t)data.fct;
    offset = place.addr.i;
    total = extension.addr.i;
    ((PNMPIMOD_Piggyback_Size_t)size.fct)(sizeof(long));
    return PMPI_Init(argc, argv);
}

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm)
{
    sent++;
    carry(sizeof(sent), (char *)&sent);
    return PMPI_Send(buffer, count, type, peer, tag, comm);
}

int MPI_Recv(void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    int error = PMPI_Recv(buffer, count, type, peer, tag, comm, status);
    sum += STATUS_STORAGE(status, *offset, long);
    return error;
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[])
{
    int error = PMPI_Waitall(count, requests, statuses);
    for (int i = 0; i < count; i++)
        sum += STATUS_STORAGE_ARRAY(statuses, *offset, *total, long, count, i);
    return error;
}

int MPI_Finalize(void)
{
    printf("stamps: %ld\n", sum);
    return PMPI_Finalize();
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
