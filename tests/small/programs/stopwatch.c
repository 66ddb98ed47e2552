/* A module on PnMPI's API, below `timelapse`: each MPI_Barrier starts or stops the clock. */
#include "tests/switch/programs/check.h"

#include <pnmpi/service.h>
#include <timelapse.h>

static PNMPIMOD_Timelapse_Switch_t set_running;
static int running;

void PNMPI_Init(void)
{
    PNMPI_modHandle_t module;
    PNMPI_Service_descriptor_t service;
    CHECK(PNMPI_Service_GetModuleByName("virtualization", &module) == PNMPI_SUCCESS);
    CHECK(PNMPI_Service_GetModuleByName(PNMPI_MODULE_TIMELAPSE, &module) == PNMPI_SUCCESS);
    CHECK(PNMPI_Service_GetServiceByName(module, "timelapse", "i", &service) == PNMPI_SUCCESS);
    set_running = (PNMPIMOD_Timelapse_Switch_t)service.fct;
    CHECK(set_running(1) == 0 && set_running(0) == 0);
}

int MPI_Barrier(MPI_Comm comm)
{
    running = !running;
    set_running(running);
    return PMPI_Barrier(comm);
}
