/* Introduces this copy of the adapter to the runtime. */
#include "pnmpi/adapter/adapter.h"

/* A static link takes it only if the tool does. */
#pragma weak PNMPI_Service_GetReturnAddress

STRATA_API strata_instance_t *pnmpi_adapter_self;

strata_function_t adapter_wrappers[FUNCTIONS];
pnmpi_adapter_t adapter_state = {.below = pnmpi_nowhere, .wrappers = adapter_wrappers};

pnmpi_adapter_t *adapter_get(void)
{
    if (adapter_state.instance == NULL && pnmpi_adapter_self != NULL) {
        adapter_state.instance = pnmpi_adapter_self;
        adapter_state.may_ask_caller = PNMPI_Service_GetReturnAddress != NULL;
        pnmpi_attach(&adapter_state);
    }
    return &adapter_state;
}

/* Before the tool's own, if it is linked into the same binary. */
__attribute__((constructor(102))) static void adapter_begin(void)
{
    adapter_get();
}
