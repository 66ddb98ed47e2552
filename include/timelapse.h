/* The service of the module `timelapse`, which stops and restarts MPI_Wtime. Find it with
 * PNMPI_Service_GetServiceByName, under the name "timelapse" and the signature "i". */
#ifndef STRATA_TIMELAPSE_H
#define STRATA_TIMELAPSE_H

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The module's registered name. */
#define PNMPI_MODULE_TIMELAPSE "timelapse"

/* Lets the clock run, or with 0 holds it, as it is at first. Returns 0. Thread-safe, and allowed
 * before MPI is up. */
typedef int (*PNMPIMOD_Timelapse_Switch_t)(int on);

#ifdef __cplusplus
}
#endif

#endif
