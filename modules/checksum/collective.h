/* The half of `checksum` that checks collectives and MPI_Reduce_local. docs/collectives.md says
 * how; collective_check.h is the place to start reading. */
#ifndef CHECKSUM_COLLECTIVE_H
#define CHECKSUM_COLLECTIVE_H

#include <strata/module.h>

/* Joins the providers. `operand_limit` is the most bytes of one reduction that a rank passes on. */
strata_status_t collectives_open(strata_instance_t *self, uint64_t operand_limit);

#endif
