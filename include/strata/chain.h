/* What a module can learn of the chain around it, and of who called it. */
#ifndef STRATA_CHAIN_H
#define STRATA_CHAIN_H

#include <strata/base.h>

STRATA_BEGIN_DECLS

/* The number that this process uses for an MPI function ("MPI_Send"), or -1 if it has none. */
STRATA_API int strata_function_id(const char *name);

/* Where a module sends its own queries, such as MPI_Type_size, so that the tools below do not take
 * them for the program's: the next layer that may not be bypassed, else the library. NULL if the
 * library lacks the function. Valid from `open` on. */
STRATA_API strata_function_t strata_function_quiet(const strata_instance_t *self, const char *name);

/* The program's latest call on this thread, noted as it entered the chain, in any language. A
 * callback from the library may make another call, so read it before calling down. */
typedef struct strata_caller {
    const void *address; /* the return address; NULL on a thread that only tools have used */
    int32_t function; /* its strata_function_id; a wrapper of another one has a tool's own call */
    int32_t binding;  /* the core's own */
} strata_caller_t;

extern STRATA_API STRATA_THREAD_LOCAL strata_caller_t strata_caller;

/* Keeps strata_caller up to date, for five instructions a call. Call it in `open`. */
STRATA_API void strata_caller_enable(void);

/* Whether this thread is inside the program's MPI_Finalize, where a tool's own calls skip the
 * layers below it. A module that gets one all the same shares its wrappers with `piggyback`. */
STRATA_API bool strata_is_bypassing(void);

STRATA_END_DECLS

#endif
