/* MPI_Pcontrol is not chained, since C cannot pass variable arguments on. The core calls each tool
 * in turn. */
#ifndef CORE_PCONTROL_H
#define CORE_PCONTROL_H

#include "core/entry/stubs.h"

/* Delivers the program's call, and leaves the result in the frame. */
void pcontrol_deliver(frame_t *frame);

/* What a tool's PMPI_Pcontrol does: nothing. */
int strata_bottom_MPI_Pcontrol(int level, ...);

#endif
