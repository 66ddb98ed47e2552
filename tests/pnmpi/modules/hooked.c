/* Prints each of its hooks with its handle. On MPI_Barrier it starts chains of its own hook. */
#include <pnmpi/hooks.h>
#include <pnmpimod.h>
#include <stdio.h>

static void report(const char *hook)
{
    int self = -1, initialized, finalized;
    PNMPI_Service_GetModuleSelf(&self);
    XMPI_Initialized(&initialized);
    XMPI_Finalized(&finalized);
    printf("%s %d%s\n", hook, self, finalized ? " after MPI" : initialized ? " in MPI" : "");
}

/* clang-format off */
void PNMPI_RegistrationPoint(void) { report(__func__); }
void PNMPI_Init(void) { report(__func__); }
void PNMPI_Fini(void) { report(__func__); }
void PNMPI_UnregistrationPoint(void) { report(__func__); }
void once(void) { report(__func__); }
/* clang-format on */

void relay(void)
{
    report(__func__);
    PNMPI_Service_CallHook(PNMPI_HOOK_SAME);
}

int MPI_Barrier(MPI_Comm comm)
{
    PNMPI_modHandle_t stack;
    printf("\n");
    PNMPI_Service_GetStackByName("other", &stack);
    PNMPI_Service_CallHook("once");
    PNMPI_Service_CallHook("relay");
    PNMPI_Service_CallHook("missing");
    PNMPI_Service_CallHook_NewStack("relay", stack);
    PNMPI_Service_CallHook_NewStack("relay", 999);
    report("back at");
    return XMPI_Barrier_NewStack(999, comm);
}
