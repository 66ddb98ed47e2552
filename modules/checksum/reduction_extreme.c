/* MPI_MIN and MPI_MAX of real numbers, and MPI_MINLOC and MPI_MAXLOC of all pairs. They compare
 * values, so padding and the sign of a zero do not count. */
#include "reduction_method.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#if LDBL_MANT_DIG == 113
typedef long double quad_t;
#else
typedef __float128 quad_t;
#endif

long double real_read(number_format_t format, const char *bytes)
{
    union {
        float single;
        double twice;
        long double extended;
        quad_t quad;
    } number;
    if (format.class == NUMBER_SIGNED)
        return (long double)(int64_t)integer_read(format, bytes);
    if (format.width == sizeof(float)) {
        memcpy(&number, bytes, sizeof(float));
        return number.single;
    }
    if (format.width == sizeof(double)) {
        memcpy(&number, bytes, sizeof(double));
        return number.twice;
    }
    memcpy(&number, bytes, sizeof(number));
    return format.class == NUMBER_QUAD ? (long double)number.quad : number.extended;
}

static int digits_of(number_format_t format)
{
    if (format.class != NUMBER_REAL || format.width > sizeof(double))
        return LDBL_DECIMAL_DIG;
    return format.width == sizeof(float) ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
}

void real_print(const element_format_t *format, long double first, long double second, char *text,
                size_t size)
{
    if (format->second.class == NUMBER_NONE)
        snprintf(text, size, "%.*Lg", digits_of(format->first), first);
    else
        snprintf(text, size, "(%.*Lg, %.*Lg)", digits_of(format->first), first,
                 digits_of(format->second), second);
}

static void extreme_load(const reduction_t *reduction, const char *element, partial_t *partial)
{
    const element_format_t *format = &reduction->format;
    bool pair = format->second.class != NUMBER_NONE;
    double index = pair ? (double)real_read(format->second, element + format->first.width) : 0;
    partial->extreme = (extreme_t){real_read(format->first, element), index, isnan(index)};
}

static void extreme_fold(const reduction_t *reduction, partial_t *partial, const partial_t *other)
{
    extreme_t *best = &partial->extreme;
    const extreme_t *rival = &other->extreme;
    bool least = reduction->op == REDUCTION_MIN || reduction->op == REDUCTION_MINLOC;
    if (rival->value == best->value) {
        best->index_open |= rival->index_open || !signbit(rival->value) != !signbit(best->value);
        best->index = rival->index < best->index ? rival->index : best->index;
    } else if (isnan(rival->value) ||
               (least ? rival->value < best->value : rival->value > best->value)) {
        *best = *rival;
    }
}

/* A processor that is told to take subnormal numbers for zero cannot order them. */
static bool is_negligible(number_format_t format, long double value)
{
    return format.class == NUMBER_REAL &&
           fabsl(value) < (format.width == sizeof(float) ? FLT_MIN : DBL_MIN);
}

static bool extreme_accepts(const reduction_t *reduction, const partial_t *partial,
                            const char *element)
{
    const extreme_t *best = &partial->extreme;
    number_format_t format = reduction->format.first;
    partial_t actual;
    extreme_load(reduction, element, &actual);
    if (actual.extreme.value == best->value)
        return best->index_open || actual.extreme.index == best->index;
    return isnan(best->value) || (best->value != 0 && is_negligible(format, best->value) &&
                                  is_negligible(format, actual.extreme.value));
}

static void extreme_print(const reduction_t *reduction, const partial_t *partial, char *text,
                          size_t size)
{
    real_print(&reduction->format, partial->extreme.value, partial->extreme.index, text, size);
}

const reduction_method_t extreme_method = {sizeof(extreme_t), extreme_load, extreme_fold,
                                           extreme_accepts, extreme_print};
