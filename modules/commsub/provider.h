/* What the files of the provider `commsub` share. */
#ifndef COMMSUB_PROVIDER_H
#define COMMSUB_PROVIDER_H

#include <commsub.h>
#include <limits.h>
#include <strata/comm.h>
#include <strata/datatype.h>

#pragma GCC visibility push(hidden)

extern const strata_commsub_tool_t *tool; /* NULL until one attaches */
extern const strata_operations_t *operations;
extern const strata_datatypes_t *types;

/* The tool stands above its providers, so the calls that its callbacks make come by here too. They
 * are not the program's, and get no callbacks. */
extern STRATA_THREAD_LOCAL bool in_callback;

#define CALL_BACK(callback, ...)                                                                   \
    do {                                                                                           \
        in_callback = true;                                                                        \
        tool->callback(__VA_ARGS__);                                                               \
        in_callback = false;                                                                       \
    } while (0)

static inline int as_int(MPI_Count count)
{
    return count <= INT_MAX ? (int)count : MPI_UNDEFINED;
}

/* messages.c */
extern const strata_observer_t message_observer;

/* collectives.c */
extern const strata_observer_t collective_observer;

#pragma GCC visibility pop

#endif
