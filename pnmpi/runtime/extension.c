/* What the core calls as the process begins, as MPI starts, and at exit. */
#include "pnmpi/runtime/banner.h"
#include "pnmpi/runtime/caller.h"
#include "pnmpi/runtime/entries.h"
#include "pnmpi/runtime/hooks.h"
#include "pnmpi/runtime/position.h"
#include "pnmpi/runtime/say.h"

#include <stdlib.h>
#include <strata/module.h>

static strata_status_t extension_open(strata_instance_t *self, const void *config)
{
    (void)self;
    (void)config;
    say_open();
    if (!entries_link())
        return STRATA_ERR_NO_MEMORY;
    caller_open(position_open());
    if (pnmpi_library_trace != NULL && say_debugs(PNMPI_DEBUG_CALL))
        pnmpi_library_trace();
    hooks_read_names();
    hooks_call_all("PNMPI_RegistrationPoint");
    hooks_call_all("PNMPI_Init");
    return STRATA_OK;
}

static void extension_start(void)
{
    say_start();
    say_debug(PNMPI_DEBUG_INIT, "MPI is initialized.\n");
    if (pnmpi_library_language != NULL && strata_world_rank() == 0 &&
        getenv("PNMPI_BE_SILENT") == NULL)
        banner_print(pnmpi_library_language());
}

static void extension_close(void)
{
    caller_close();
    hooks_call_all("PNMPI_Fini");
    hooks_call_all("PNMPI_UnregistrationPoint");
}

STRATA_API const strata_module_t strata_extension_descriptor = {
    .abi = STRATA_ABI,
    .size = sizeof(strata_module_t),
    .name = "PnMPI's runtime",
    .open = extension_open,
    .start = extension_start,
    .close = extension_close,
};
