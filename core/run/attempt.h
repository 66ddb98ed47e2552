/* Ends the work of strata_attempt at a fault. */
#ifndef CORE_ATTEMPT_H
#define CORE_ATTEMPT_H

#include <signal.h>
#include <stdbool.h>

/* In a signal's handler. If true, the fault was an attempt's, and the handler must just return. */
bool attempt_abandon(int number, const siginfo_t *info, ucontext_t *context);

#endif
