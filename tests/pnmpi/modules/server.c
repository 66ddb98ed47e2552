/* Offers a service that names its position and makes a call from there. On MPI_Send it uses the
 * first instance's service: with tag 1 on a thread of its own. */
#include <pnmpi/hooks.h>
#include <pnmpimod.h>
#include <pthread.h>
#include <stdio.h>

const char *PNMPI_ModuleName = "server";

static PNMPI_Service_descriptor_t first;

static int serve(void)
{
    printf(" [%s]", PNMPI_Service_GetArgumentSelf("name"));
    return XMPI_Barrier(MPI_COMM_SELF);
}

/* As a C++ module's static objects may, while the layers above are not even loaded. */
__attribute__((constructor)) static void ask_early(void)
{
    int initialized = 1;
    if (XMPI_Initialized(&initialized) != MPI_SUCCESS || initialized)
        printf("a wrong answer in a constructor\n");
}

void PNMPI_RegistrationPoint(void)
{
    PNMPI_Service_RegisterService(&(PNMPI_Service_descriptor_t){"serve", "", serve});
}

void PNMPI_Init(void)
{
    PNMPI_modHandle_t handle;
    PNMPI_Service_GetModuleByName("server", &handle);
    PNMPI_Service_GetServiceByName(handle, "serve", "", &first);
}

static void *use(void *unused)
{
    first.fct();
    return unused;
}

int MPI_Send(PNMPI_CONST void *data, int n, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    pthread_t thread;
    if (tag != 1)
        use(NULL);
    else if (pthread_create(&thread, NULL, use, NULL) != 0 || pthread_join(thread, NULL) != 0)
        return MPI_ERROR_PNMPI;
    return XMPI_Send(data, n, type, to, tag, comm);
}
