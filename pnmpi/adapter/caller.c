/* The service functions that need callers noted. A static link leaves them out if it can. */
#include "pnmpi/adapter/adapter.h"

PNMPI_status_t PNMPI_Service_GetReturnAddress(void **address)
{
    return pnmpi_caller_address(adapter_get(), address);
}

PNMPI_status_t PNMPI_Service_GetFunctionAddress(void **address)
{
    return pnmpi_caller_function(adapter_get(), address);
}
