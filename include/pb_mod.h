/* PnMPI's interface to the modules pb_datatype1 and its kin, which add the same number of bytes to
 * every message. docs/piggyback.md is the guide. */
#ifndef STRATA_PNMPI_PB_MOD_H
#define STRATA_PNMPI_PB_MOD_H

#include <status.h>

#define PNMPI_MODULE_PB "piggyback"

/* The service "piggyback-size", with the signature "i". Call it before MPI_Init goes down; later it
 * grants no more than it has by then, or 64 bytes if it was never called. Returns an MPI error
 * code.
 */
typedef int (*PNMPIMOD_Piggyback_Size_t)(int bytes);

/* The service "piggyback", with the signature "ip": copies what the following sends carry. Returns
 * an MPI error code. The receiver finds it in its enlarged status, at the global
 * "piggyback-offset".
 */
typedef int (*PNMPIMOD_Piggyback_t)(int bytes, char *data);

/* Strata's own service "piggyback-listen", with the signature "p": one function that gets what each
 * received message has carried. It needs no status. */
typedef int (*PNMPIMOD_Piggyback_Listen_t)(void (*listener)(const char *data));

#endif
