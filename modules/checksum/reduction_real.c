/* Sums and products of real and complex numbers, with error bounds that hold for every order of
 * evaluation. They leave room for a library that flushes subnormal numbers to zero. */
#include "reduction_method.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    NO_GRAIN = -100000,
    ANY_GRAIN = 100000
};

#define OWN_ROUNDOFF ((double)LDBL_EPSILON / 2)
#define SLACK (1 + 0x1p-10) /* covers the rounding of the bounds themselves */

/* Bounds are doubles, so wider types are checked only within the range of a double. */
typedef struct precision {
    double roundoff; /* of one operation of the library's, and one of ours */
    double tiny, huge;
    int exact_digits; /* in which a sum is known to be exact */
} precision_t;

static const precision_t *precision_of(number_format_t format)
{
    static const precision_t of_float = {FLT_EPSILON / 2 + OWN_ROUNDOFF, FLT_MIN, FLT_MAX / 4,
                                         FLT_MANT_DIG};
    static const precision_t of_double = {DBL_EPSILON / 2 + OWN_ROUNDOFF, DBL_MIN, DBL_MAX / 4,
                                          DBL_MANT_DIG};
    static const precision_t of_long = {2 * OWN_ROUNDOFF, DBL_MIN, DBL_MAX / 4, DBL_MANT_DIG};
    /* Its terms and its result are rounded as we read them. */
    static const precision_t of_quad = {8 * OWN_ROUNDOFF, DBL_MIN, DBL_MAX / 4, 0};
    if (format.class == NUMBER_QUAD)
        return &of_quad;
    return format.width == sizeof(float)    ? &of_float
           : format.width == sizeof(double) ? &of_double
                                            : &of_long;
}

/* A program that has chosen another rounding mode has chosen it for the library too. */
static bool within(long double error, long double tolerance)
{
    return error <= tolerance || (error <= 2 * tolerance && fegetround() != FE_TONEAREST);
}

static void print_tolerance(long double tolerance, char *text, size_t size)
{
    size_t length = strlen(text);
    if (tolerance > 0)
        snprintf(text + length, size - length, " within %.2Lg", tolerance);
}

/* ---- MPI_SUM ---- */

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof(bits));
    return bits;
}

static int exponent_of(double value)
{
    return (int)(bits_of(value) >> (DBL_MANT_DIG - 1) & 0x7ff) - (DBL_MAX_EXP - 1);
}

static int32_t grain_of(long double term, const precision_t *precision)
{
    double narrow = (double)term;
    if (term == 0)
        return ANY_GRAIN;
    /* Below this, the difference of two terms may be subnormal. */
    if (narrow != term || fabs(narrow) < precision->tiny / DBL_EPSILON * 2)
        return NO_GRAIN;
    int zeros = __builtin_ctzll(bits_of(narrow) | UINT64_C(1) << (DBL_MANT_DIG - 1));
    return exponent_of(narrow) - (DBL_MANT_DIG - 1) + zeros;
}

static int parts_of(const reduction_t *reduction)
{
    return reduction->format.is_complex ? 2 : 1;
}

static long double read_part(const reduction_t *reduction, const char *element, int part)
{
    number_format_t format = reduction->format.first;
    return part < parts_of(reduction) ? real_read(format, element + (size_t)part * format.width)
                                      : 0;
}

static void sum_load(const reduction_t *reduction, const char *element, partial_t *partial)
{
    for (int part = 0; part < parts_of(reduction); part++) {
        long double term = read_part(reduction, element, part);
        partial->sums[part] = (real_sum_t){
            term, (double)fabsl(term), grain_of(term, precision_of(reduction->format.first)), 1};
    }
}

static void sum_fold(const reduction_t *reduction, partial_t *partial, const partial_t *other)
{
    for (int part = 0; part < parts_of(reduction); part++) {
        real_sum_t *sum = &partial->sums[part];
        const real_sum_t *term = &other->sums[part];
        sum->value += term->value;
        sum->magnitude += term->magnitude;
        sum->grain = term->grain < sum->grain ? term->grain : sum->grain;
        sum->terms += term->terms;
    }
}

/* No partial sum exceeds the magnitude by more than the rounding so far, and each addition is off
 * by at most half a unit in the last place of that. Infinite if any result will do. */
static long double sum_tolerance(const real_sum_t *sum, const precision_t *precision)
{
    double growth = (sum->terms - 1) * precision->roundoff;
    if (!(sum->magnitude < precision->huge) || growth > 0.125)
        return INFINITY;
    if (precision->exact_digits > 0 &&
        exponent_of(sum->magnitude) < sum->grain + precision->exact_digits)
        return 0;
    double reach = sum->magnitude * (1 + 4 * growth + 2 * sum->terms * DBL_EPSILON);
    return (long double)ldexp(SLACK, exponent_of(reach)) * growth +
           2.0L * sum->terms * precision->tiny;
}

static bool sum_accepts(const reduction_t *reduction, const partial_t *partial, const char *element)
{
    for (int part = 0; part < parts_of(reduction); part++) {
        const real_sum_t *sum = &partial->sums[part];
        long double error = fabsl(read_part(reduction, element, part) - sum->value);
        if (error == 0)
            continue;
        long double tolerance = sum_tolerance(sum, precision_of(reduction->format.first));
        if (!isinf(tolerance) && !within(error, tolerance))
            return false;
    }
    return true;
}

static void sum_print(const reduction_t *reduction, const partial_t *partial, char *text,
                      size_t size)
{
    const precision_t *precision = precision_of(reduction->format.first);
    const real_sum_t *first = &partial->sums[0], *last = &partial->sums[parts_of(reduction) - 1];
    real_print(&reduction->format, first->value, last->value, text, size);
    print_tolerance(fmaxl(sum_tolerance(first, precision), sum_tolerance(last, precision)), text,
                    size);
}

const reduction_method_t real_sum_method = {sizeof(real_sum_t), sum_load, sum_fold, sum_accepts,
                                            sum_print};
const reduction_method_t complex_sum_method = {2 * sizeof(real_sum_t), sum_load, sum_fold,
                                               sum_accepts, sum_print};

/* ---- MPI_PROD ---- */

static void product_load(const reduction_t *reduction, const char *element, partial_t *partial)
{
    long double real = read_part(reduction, element, 0);
    long double imaginary = read_part(reduction, element, 1);
    long double modulus = imaginary == 0 ? fabsl(real) : hypotl(real, imaginary);
    partial->product = (real_product_t){real, imaginary, modulus <= 1 ? 1 : (double)modulus,
                                        modulus < 1 && modulus > 0 ? (double)modulus : 1, 1};
}

static void product_fold(const reduction_t *reduction, partial_t *partial, const partial_t *other)
{
    (void)reduction;
    real_product_t *product = &partial->product;
    const real_product_t *factor = &other->product;
    long double real = product->real * factor->real - product->imaginary * factor->imaginary;
    product->imaginary = product->real * factor->imaginary + product->imaginary * factor->real;
    product->real = real;
    product->high *= factor->high;
    product->low *= factor->low;
    product->terms += factor->terms;
}

/* A complex multiplication is off by less than three roundoffs of the modulus. A part of it may
 * underflow, which matters only if the modulus is nearly as small. */
static long double product_tolerance(const reduction_t *reduction, const real_product_t *product)
{
    const precision_t *precision = precision_of(reduction->format.first);
    bool is_complex = reduction->format.is_complex;
    double growth = (product->terms - 1) * precision->roundoff * (is_complex ? 4 : 1);
    double least = is_complex ? 8 * precision->tiny / precision->roundoff : 2 * precision->tiny;
    if (!(product->high < precision->huge) || product->low < least || growth > 0.125)
        return INFINITY;
    return hypotl(product->real, product->imaginary) * growth / (1 - 2 * growth) * SLACK;
}

static bool product_accepts(const reduction_t *reduction, const partial_t *partial,
                            const char *element)
{
    const real_product_t *product = &partial->product;
    long double tolerance = product_tolerance(reduction, product);
    return isinf(tolerance) || within(hypotl(read_part(reduction, element, 0) - product->real,
                                             read_part(reduction, element, 1) - product->imaginary),
                                      tolerance);
}

static void product_print(const reduction_t *reduction, const partial_t *partial, char *text,
                          size_t size)
{
    real_print(&reduction->format, partial->product.real, partial->product.imaginary, text, size);
    print_tolerance(product_tolerance(reduction, &partial->product), text, size);
}

const reduction_method_t real_product_method = {sizeof(real_product_t), product_load, product_fold,
                                                product_accepts, product_print};
