/* A program that links libpnmpi, and uses the service functions itself. */
#include <pnmpi.h>
#include <stdio.h>

int main(void)
{
    PNMPI_modHandle_t handle = PNMPI_MODHANDLE_NULL;
    const char *name = "";
    void *address = &handle;
    MPI_Init(NULL, NULL);
    PNMPI_Service_GetStackByName("other", &handle);
    PNMPI_Service_GetArgument(handle, "name", &name);
    PNMPI_Service_GetReturnAddress(&address);
    printf(" handle=%d name=%s self=%d outside=%d", handle, name,
           PNMPI_Service_GetModuleSelf(&handle), address == NULL);
    return MPI_Finalize();
}
