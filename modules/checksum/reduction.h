/* MPI's predefined reductions, computed without the library, and the judgement of its results.
 * Nothing here knows MPI. Elements are packed: a pair has no padding, and none need be aligned. */
#ifndef CHECKSUM_REDUCTION_H
#define CHECKSUM_REDUCTION_H

#include <stdbool.h>
#include <stddef.h>

typedef enum reduction_operator {
    REDUCTION_SUM,
    REDUCTION_PROD,
    REDUCTION_MIN,
    REDUCTION_MAX,
    REDUCTION_BAND,
    REDUCTION_BOR,
    REDUCTION_BXOR,
    REDUCTION_LAND,
    REDUCTION_LOR,
    REDUCTION_LXOR,
    REDUCTION_MINLOC,
    REDUCTION_MAXLOC,
    REDUCTION_OPERATORS,
} reduction_operator_t;

typedef enum number_class {
    NUMBER_NONE = 0,
    NUMBER_SIGNED,
    NUMBER_UNSIGNED,
    NUMBER_LOGICAL,
    NUMBER_BYTE,
    NUMBER_REAL, /* float, double or long double, by its width */
    NUMBER_QUAD, /* IEEE binary128, which is as wide as a padded long double */
} number_class_t;

typedef struct number_format {
    number_class_t class;
    unsigned width; /* in bytes */
} number_format_t;

/* `second` is the imaginary part of a complex number, the index of a pair, or all zero. */
typedef struct element_format {
    number_format_t first;
    number_format_t second;
    bool is_complex;
} element_format_t;

typedef struct reduction {
    reduction_operator_t op;
    element_format_t format;
    const struct reduction_method *method;
    size_t element_size;
    size_t partial_size;
} reduction_t;

/* One rank's elements, or the partials of several ranks. A partial result carries what is
 * needed to tell which results some order of evaluation could give. */
typedef struct operand {
    const void *data;
    bool folded;
} operand_t;

typedef struct wrong_element {
    size_t index;
    char expected[160];
    char actual[128];
} wrong_element_t;

/* False if the standard does not define the operator on such elements. */
bool reduction_choose(reduction_operator_t op, element_format_t format, reduction_t *reduction);

/* Combines one or more operands of `count` elements into as many partials. */
void reduction_fold(const reduction_t *reduction, const operand_t *operands, size_t operand_count,
                    size_t count, void *partials);

/* Whether a right library could have made `result` of the operands. If not, `wrong` has the first
 * element that it could not. The floating-point flags and traps of the program are left alone. */
bool reduction_accepts(const reduction_t *reduction, const operand_t *operands,
                       size_t operand_count, const void *result, size_t count,
                       wrong_element_t *wrong);

#endif
