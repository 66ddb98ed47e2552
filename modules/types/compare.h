/* Compares the datatype of an access with the type of the memory, element by element. */
#ifndef TYPES_COMPARE_H
#define TYPES_COMPARE_H

#include "object.h"
#include "types.h"

typedef enum fit {
    FIT_GOOD = 0,
    FIT_NEAR, /* the bits arrive, but may mean something else: another sign, or a part of a number
               */
    FIT_BAD,
} fit_t;

/* The first of the worst elements. */
typedef struct misfit {
    fit_t fit;
    uintptr_t address;
    const strata_basic_t *basic;
} misfit_t;

/* Bytes outside the object, or of unknown type, fit. */
misfit_t compare(const object_t *object, const access_t *access);

#endif
