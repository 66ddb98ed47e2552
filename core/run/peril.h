/* Calls the handlers of strata/peril.h. */
#ifndef CORE_PERIL_H
#define CORE_PERIL_H

#include <strata/peril.h>

/* Returns whether a module has more to save now. Safe in a signal handler. */
bool peril_announce(strata_peril_t peril);

#endif
