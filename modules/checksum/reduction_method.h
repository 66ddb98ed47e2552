/* The arithmetic of one family of reductions, on one element. */
#ifndef CHECKSUM_REDUCTION_METHOD_H
#define CHECKSUM_REDUCTION_METHOD_H

#include "reduction.h"

#include <stdint.h>

/* The terms of each sign are kept apart, since a library may add either kind first. */
typedef struct integer_sum {
    uint64_t gain, loss;
    bool overflowed;
} integer_sum_t;

typedef struct integer_product {
    uint64_t magnitude;
    bool negative, overflowed;
} integer_product_t;

typedef struct real_sum {
    long double value;
    double magnitude; /* the sum of the absolute values */
    int32_t grain;    /* every term is a multiple of two to this power */
    uint32_t terms;
} real_sum_t;

typedef struct real_product {
    long double real, imaginary;
    double high, low; /* bounds for the modulus of every partial product that is not zero */
    uint32_t terms;
} real_product_t;

typedef struct extreme {
    long double value; /* NaN if any term is */
    double index;
    bool index_open; /* the standard does not say which one it is */
} extreme_t;

typedef union partial {
    uint64_t bits;
    integer_sum_t integer_sum;
    integer_product_t integer_product;
    real_sum_t sums[2];
    real_product_t product;
    extreme_t extreme;
} partial_t;

typedef struct reduction_method {
    size_t partial_size;
    void (*load)(const reduction_t *reduction, const char *element, partial_t *partial);
    void (*fold)(const reduction_t *reduction, partial_t *partial, const partial_t *other);
    bool (*accepts)(const reduction_t *reduction, const partial_t *partial, const char *element);
    void (*print)(const reduction_t *reduction, const partial_t *partial, char *text, size_t size);
} reduction_method_t;

extern const reduction_method_t integer_sum_method, integer_product_method, integer_exact_method;
extern const reduction_method_t real_sum_method, complex_sum_method, real_product_method;
extern const reduction_method_t extreme_method;

/* Extended by its sign, if it has one. */
uint64_t integer_read(number_format_t format, const char *bytes);
void integer_print(number_format_t format, uint64_t bits, char *text, size_t size);

/* Takes integers too. Exact, except for NUMBER_QUAD. */
long double real_read(number_format_t format, const char *bytes);

/* Prints "X", or "(X, Y)" if the format has a second number, with enough digits to tell apart. */
void real_print(const element_format_t *format, long double first, long double second, char *text,
                size_t size);

#endif
