/* Stands between the library and the program's attribute callbacks.
 *
 * MPICH's Fortran and C++ bindings pass their callbacks through the C functions, and then tell the
 * library to call them in their own way. So a stand-in cannot find its callback through an
 * argument: there is one stand-in per callback, and it passes the arguments on as words. Only a C
 * callback has a communicator, rather than an address, for its first. */
#include "virtual.h"

#include <stdatomic.h>

typedef uintptr_t word_t;

/* A Fortran copy callback has the most arguments. */
typedef int (*callback_t)(word_t, word_t, word_t, word_t, word_t, word_t, word_t);

enum {
    STAND_INS = 128
};

static _Atomic callback_t callbacks[STAND_INS];

static word_t disguised(word_t first)
{
    return (MPI_Comm)first == virtual_world ? (word_t)MPI_COMM_WORLD : first;
}

/* clang-format off */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n) EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) \
                         EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define IN_OCTAL(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01)
/* clang-format on */

#define DEFINE(n)                                                                                  \
    static int stand_in_##n(word_t a, word_t b, word_t c, word_t d, word_t e, word_t f, word_t g)  \
    {                                                                                              \
        return callbacks[n](disguised(a), b, c, d, e, f, g);                                       \
    }
#define NAME(n) stand_in_##n,

IN_OCTAL(DEFINE)

static const callback_t stand_ins[STAND_INS] = {IN_OCTAL(NAME)};

strata_function_t callback_disguise(strata_function_t callback)
{
    if (callback == NULL)
        return NULL;
    for (size_t i = 0; i < STAND_INS; i++) {
        callback_t present = NULL;
        if (atomic_compare_exchange_strong(&callbacks[i], &present, (callback_t)callback) ||
            present == (callback_t)callback)
            return (strata_function_t)stand_ins[i];
    }
    strata_warn(virtual_self,
                "the program has more than %d attribute callbacks; the others are given "
                "another handle for its world than MPI_COMM_WORLD",
                STAND_INS);
    return callback;
}
