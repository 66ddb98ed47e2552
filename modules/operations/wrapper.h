/* The macros in which wrappers.awk writes its output. */
#ifndef OPERATIONS_WRAPPER_H
#define OPERATIONS_WRAPPER_H

#include "modules/whole_mpi.h"

#include "call.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* The type that a parameter really has: the comma turns arrays and functions into pointers. */
#define DECAYED(type) __typeof__((void)0, *(__typeof__(type) *)0)

typedef union real_argument {
    double real;
    strata_argument_t bits;
} real_argument_t;

#define PACK_WORD(value) ((intptr_t)(value))
#define PACK_WIDE(value) (value)
#define PACK_REAL(value) ((real_argument_t){.real = (value)}.bits)
#define UNPACK_WORD(type, index) STRATA_ARGUMENT_AS(DECAYED(type), a[index])
#define UNPACK_WIDE(type, index) (a[index])
#define UNPACK_REAL(type, index) ((type)(real_argument_t){.bits = a[index]}.real)

#define INVOKE(name) static int invoke_##name(const strata_argument_t *a)

#define FUNCTION(name, parameters, kind, mode, traits, ...)                                        \
    {                                                                                              \
        .signature = {#name, parameters, invoke_##name, -1, kind, mode, traits, {__VA_ARGS__}},    \
        .route = route_unobserved                                                                  \
    }

#define ENTER(name, ...)                                                                           \
    __atomic_load_n(&function_##name.route, __ATOMIC_RELAXED)(&function_##name,                    \
                                                              (strata_argument_t[]){__VA_ARGS__})

/* A blocking send or receive has its usual route inline, since a reply waits for every jump. */
static inline __attribute__((always_inline)) int enter_hot(const function_t *function,
                                                           strata_argument_t *arguments, int status)
{
    route_t *route = __atomic_load_n(&function->route, __ATOMIC_RELAXED);
    if (strata_likely(route == (status >= 0 ? route_status : route_plain)))
        return call_simply(function, arguments, status);
    return route(function, arguments);
}

#define ENTER_HOT(status, name, ...)                                                               \
    enter_hot(&function_##name, (strata_argument_t[]){__VA_ARGS__}, status)

#endif
