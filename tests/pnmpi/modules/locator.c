/* Prints who called MPI_Init and MPI_Barrier, also from within a call of its own. */
#include <dlfcn.h>
#include <pnmpi/hooks.h>
#include <pnmpimod.h>
#include <stdio.h>
#include <string.h>

/* MPI_Init and PMPI_Init are one address in the library, so a function is told by its file too. */
static void locate(void)
{
    void *from = NULL, *function = NULL;
    Dl_info caller = {.dli_fname = "/nowhere"}, callee = {.dli_fname = "", .dli_sname = "_nothing"};
    if (PNMPI_Service_GetReturnAddress(&from) != PNMPI_SUCCESS ||
        PNMPI_Service_GetFunctionAddress(&function) != PNMPI_SUCCESS)
        printf(" failed");
    if (from != NULL)
        dladdr(from, &caller);
    if (function != NULL)
        dladdr(function, &callee);
    printf(" %s%s from %s", strstr(callee.dli_fname, "/libmpi") != NULL ? "library's " : "",
           strrchr(callee.dli_sname, '_') + 1, strrchr(caller.dli_fname, '/') + 1);
}

void PNMPI_Init(void)
{
    locate();
    printf("\n");
}

void PNMPI_Fini(void)
{
    PNMPI_Init();
}

int MPI_Init(int *argc, char ***argv)
{
    locate();
    return XMPI_Init(argc, argv);
}

int MPI_Barrier(MPI_Comm comm)
{
    locate();
    return XMPI_Barrier(comm);
}
