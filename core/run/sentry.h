/* Notices that a rank of this node was killed, before a launcher that then kills all others without
 * warning does. Only Hydra needs that. */
#ifndef CORE_SENTRY_H
#define CORE_SENTRY_H

#include <stdint.h>

/* MPI is about to be initialised. */
void sentry_start(void);

/* MPI is up, so every rank that will join has done so. */
void sentry_close_ring(void);

/* From now on this process's end is no news. */
void sentry_stop(void);

/* The rank plus one that it has seen die first, or 0. Safe in a signal handler. */
uint64_t sentry_outlived(void);

#endif
