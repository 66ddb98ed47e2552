/* Knows PnMPI's interface by its names. */
#include "patcher/pnmpi_use.h"

#include <string.h>

static bool begins(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

pnmpi_use_t pnmpi_use_of_symbol(const char *name, bool defined)
{
    if (defined)
        return begins(name, "PNMPI_") ? PNMPI_USE_FIXED : PNMPI_USE_NONE;
    if (strcmp(name, "PNMPI_Service_ChangeStack") == 0)
        return PNMPI_USE_MOVING;
    if (strcmp(name, "PNMPI_Service_RegisterService") == 0 ||
        strcmp(name, "PNMPI_Service_GetServiceByName") == 0)
        return PNMPI_USE_TRACKED;
    if (begins(name, "XMPI_") || begins(name, "PNMPI_") || begins(name, "pnmpi_print_") ||
        (begins(name, "PMPI_") && strstr(name, "_NewStack") != NULL))
        return PNMPI_USE_FIXED;
    return PNMPI_USE_NONE;
}
