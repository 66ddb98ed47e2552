/* A PnMPI module that counts barriers and may send them into a stack. With SERVES it offers a
 * service, and calls it through the registry. */
#include <pnmpi/hooks.h>
#include <pnmpimod.h>
#include <stdio.h>

static int barriers;

#ifdef SERVES
static int say_where(void)
{
    PNMPI_modHandle_t self;
    PNMPI_Service_GetModuleSelf(&self);
    return printf("the service runs at entry %d\n", self);
}

void PNMPI_RegistrationPoint(void)
{
    PNMPI_Service_RegisterService(&(PNMPI_Service_descriptor_t){"where", "", say_where});
}
#endif

int MPI_Barrier(MPI_Comm comm)
{
    PNMPI_modHandle_t stack = -1;
    const char *name = PNMPI_Service_GetArgumentSelf("leave-for");
    barriers++;
#ifdef SERVES
    PNMPI_Service_descriptor_t service;
    if (PNMPI_Service_GetServiceByName(0, "where", "", &service) == PNMPI_SUCCESS)
        service.fct();
#endif
    if (name != NULL)
        PNMPI_Service_GetStackByName(name, &stack);
    return XMPI_Barrier_NewStack(stack, comm);
}

void PNMPI_Fini(void)
{
    printf("%s saw %d\n", PNMPI_Service_GetArgumentSelf("word"), barriers);
}
