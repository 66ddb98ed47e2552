/* Reductions of integers, bytes and truth values. They are exact, unless some order overflows. */
#include "reduction_method.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static uint64_t read_unsigned(unsigned width, const char *bytes)
{
    uint16_t two;
    uint32_t four;
    uint64_t eight;
    switch (width) {
    case sizeof(two):
        memcpy(&two, bytes, sizeof(two));
        return two;
    case sizeof(four):
        memcpy(&four, bytes, sizeof(four));
        return four;
    case sizeof(eight):
        memcpy(&eight, bytes, sizeof(eight));
        return eight;
    default:
        return (unsigned char)*bytes;
    }
}

static uint64_t top_bit(number_format_t format)
{
    return UINT64_C(1) << (8 * format.width - 1);
}

uint64_t integer_read(number_format_t format, const char *bytes)
{
    uint64_t bits = read_unsigned(format.width, bytes);
    return format.class == NUMBER_SIGNED ? (bits ^ top_bit(format)) - top_bit(format) : bits;
}

void integer_print(number_format_t format, uint64_t bits, char *text, size_t size)
{
    if (format.class == NUMBER_SIGNED)
        snprintf(text, size, "%" PRId64, (int64_t)bits);
    else
        snprintf(text, size, "%" PRIu64, bits);
}

static bool is_negative(number_format_t format, uint64_t bits)
{
    return format.class == NUMBER_SIGNED && (int64_t)bits < 0;
}

static uint64_t largest(number_format_t format)
{
    return format.class == NUMBER_SIGNED ? top_bit(format) - 1 : 2 * top_bit(format) - 1;
}

/* ---- MPI_SUM ---- */

static void sum_load(const reduction_t *reduction, const char *element, partial_t *partial)
{
    uint64_t bits = integer_read(reduction->format.first, element);
    bool negative = is_negative(reduction->format.first, bits);
    partial->integer_sum = (integer_sum_t){negative ? 0 : bits, negative ? -bits : 0, false};
}

static void sum_fold(const reduction_t *reduction, partial_t *partial, const partial_t *other)
{
    (void)reduction;
    integer_sum_t *sum = &partial->integer_sum;
    sum->overflowed |= other->integer_sum.overflowed;
    sum->overflowed |= __builtin_add_overflow(sum->gain, other->integer_sum.gain, &sum->gain);
    sum->overflowed |= __builtin_add_overflow(sum->loss, other->integer_sum.loss, &sum->loss);
}

static bool sum_accepts(const reduction_t *reduction, const partial_t *partial, const char *element)
{
    number_format_t format = reduction->format.first;
    const integer_sum_t *sum = &partial->integer_sum;
    return sum->overflowed || sum->gain > largest(format) || sum->loss > top_bit(format) ||
           integer_read(format, element) == sum->gain - sum->loss;
}

static void sum_print(const reduction_t *reduction, const partial_t *partial, char *text,
                      size_t size)
{
    const integer_sum_t *sum = &partial->integer_sum;
    integer_print(reduction->format.first, sum->gain - sum->loss, text, size);
}

const reduction_method_t integer_sum_method = {sizeof(integer_sum_t), sum_load, sum_fold,
                                               sum_accepts, sum_print};

/* ---- MPI_PROD ---- */

static void product_load(const reduction_t *reduction, const char *element, partial_t *partial)
{
    uint64_t bits = integer_read(reduction->format.first, element);
    bool negative = is_negative(reduction->format.first, bits);
    partial->integer_product = (integer_product_t){negative ? -bits : bits, negative, false};
}

/* A factor of zero gives zero, whether the library wraps or saturates. */
static void product_fold(const reduction_t *reduction, partial_t *partial, const partial_t *other)
{
    (void)reduction;
    integer_product_t *product = &partial->integer_product;
    const integer_product_t *factor = &other->integer_product;
    product->negative ^= factor->negative;
    if (__builtin_mul_overflow(product->magnitude, factor->magnitude, &product->magnitude)) {
        product->magnitude = UINT64_MAX;
        product->overflowed = true;
    }
    product->overflowed = (product->overflowed || factor->overflowed) && product->magnitude != 0;
}

static uint64_t product_bits(const integer_product_t *product)
{
    return product->negative ? -product->magnitude : product->magnitude;
}

static bool product_accepts(const reduction_t *reduction, const partial_t *partial,
                            const char *element)
{
    const integer_product_t *product = &partial->integer_product;
    return product->overflowed || product->magnitude > largest(reduction->format.first) ||
           integer_read(reduction->format.first, element) == product_bits(product);
}

static void product_print(const reduction_t *reduction, const partial_t *partial, char *text,
                          size_t size)
{
    integer_print(reduction->format.first, product_bits(&partial->integer_product), text, size);
}

const reduction_method_t integer_product_method = {sizeof(integer_product_t), product_load,
                                                   product_fold, product_accepts, product_print};

/* ---- The operators that cannot overflow ---- */

static bool is_logical(const reduction_t *reduction)
{
    return reduction->op >= REDUCTION_LAND;
}

static uint64_t exact_read(const reduction_t *reduction, const char *element)
{
    uint64_t bits = integer_read(reduction->format.first, element);
    return is_logical(reduction) ? bits != 0 : bits;
}

static void exact_load(const reduction_t *reduction, const char *element, partial_t *partial)
{
    partial->bits = exact_read(reduction, element);
}

static void exact_fold(const reduction_t *reduction, partial_t *partial, const partial_t *other)
{
    bool less = reduction->format.first.class == NUMBER_SIGNED
                    ? (int64_t)other->bits < (int64_t)partial->bits
                    : other->bits < partial->bits;
    switch (reduction->op) {
    case REDUCTION_BAND:
    case REDUCTION_LAND:
        partial->bits &= other->bits;
        break;
    case REDUCTION_BOR:
    case REDUCTION_LOR:
        partial->bits |= other->bits;
        break;
    case REDUCTION_BXOR:
    case REDUCTION_LXOR:
        partial->bits ^= other->bits;
        break;
    default:
        if (less == (reduction->op == REDUCTION_MIN))
            partial->bits = other->bits;
        break;
    }
}

static bool exact_accepts(const reduction_t *reduction, const partial_t *partial,
                          const char *element)
{
    return exact_read(reduction, element) == partial->bits;
}

static void exact_print(const reduction_t *reduction, const partial_t *partial, char *text,
                        size_t size)
{
    if (is_logical(reduction))
        snprintf(text, size, "%s", partial->bits != 0 ? "true" : "false");
    else
        integer_print(reduction->format.first, partial->bits, text, size);
}

const reduction_method_t integer_exact_method = {sizeof(uint64_t), exact_load, exact_fold,
                                                 exact_accepts, exact_print};
