/* Tells how much of PnMPI's interface a tool uses, and so what must be linked with it.
 *
 * Each instance of such a tool gets an adapter of its own, which defines PnMPI's functions for it.
 * The adapter's symbols that concern linking are these. */
#ifndef PATCHER_PNMPI_USE_H
#define PATCHER_PNMPI_USE_H

#include <stdbool.h>

/* Under the prefix; the archive is for prelinking. */
#define PNMPI_ADAPTER "lib/strata/pnmpi-adapter.so"
#define PNMPI_ADAPTER_ARCHIVE "lib/strata/pnmpi-adapter.a"

/* A strata_instance_t *, which is set to the tool's layer before any of the tool's code runs. */
#define PNMPI_ADAPTER_SELF "pnmpi_adapter_self"

/* Followed by MPI_X: notes the position, calls the tool's wrapper, and puts the position back. */
#define PNMPI_ADAPTER_ENTER "pnmpi_enter_"

/* Followed by MPI_X: starts at the thread's position. */
#define PNMPI_ADAPTER_AGAIN "pnmpi_again_"

/* Each includes those before it. */
typedef enum pnmpi_use {
    PNMPI_USE_NONE = 0,
    /* Its position is always its own, so its XMPI_X is bound as a PMPI_X is, and costs no more. */
    PNMPI_USE_FIXED,
    /* Its code may run at another's position, or the other way round. Calls reach it through
     * PNMPI_ADAPTER_ENTER, and its XMPI_X is the adapter's. */
    PNMPI_USE_TRACKED,
    /* It sets the position itself, so its MPI_X is PNMPI_ADAPTER_AGAIN too. */
    PNMPI_USE_MOVING,
} pnmpi_use_t;

/* What one global symbol shows. A tool's use is the highest of its symbols'. */
pnmpi_use_t pnmpi_use_of_symbol(const char *name, bool defined);

#endif
