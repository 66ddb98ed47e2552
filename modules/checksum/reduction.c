/* Chooses a reduction's arithmetic, and applies it to vectors. */
#include "reduction_method.h"
#include "reduction_stretch.h"

#include <fenv.h>
#include <string.h>

static bool is_real(number_format_t format)
{
    return format.class == NUMBER_REAL || format.class == NUMBER_QUAD;
}

static bool is_readable(number_format_t format)
{
    unsigned width = format.width;
    if (format.class == NUMBER_QUAD)
        return width == 16;
    if (format.class == NUMBER_REAL)
        return width == sizeof(float) || width == sizeof(double) || width == sizeof(long double);
    return format.class != NUMBER_NONE && (width == 1 || width == 2 || width == 4 || width == 8);
}

static const reduction_method_t *method_for_reals(reduction_operator_t op, bool is_complex)
{
    if (op == REDUCTION_SUM)
        return is_complex ? &complex_sum_method : &real_sum_method;
    if (op == REDUCTION_PROD)
        return &real_product_method;
    return op <= REDUCTION_MAX && !is_complex ? &extreme_method : NULL;
}

static const reduction_method_t *method_for(reduction_operator_t op, element_format_t format)
{
    bool pair = format.second.class != NUMBER_NONE && !format.is_complex;
    if (!is_readable(format.first) || (pair && !is_readable(format.second)))
        return NULL;
    if (pair != (op >= REDUCTION_MINLOC))
        return NULL;
    if (pair)
        return &extreme_method;
    if (is_real(format.first))
        return method_for_reals(op, format.is_complex);
    if ((format.first.class == NUMBER_LOGICAL && op < REDUCTION_LAND) ||
        (format.first.class == NUMBER_BYTE && (op < REDUCTION_BAND || op > REDUCTION_BXOR)))
        return NULL;
    return op == REDUCTION_SUM    ? &integer_sum_method
           : op == REDUCTION_PROD ? &integer_product_method
                                  : &integer_exact_method;
}

bool reduction_choose(reduction_operator_t op, element_format_t format, reduction_t *reduction)
{
    const reduction_method_t *method = method_for(op, format);
    if (method == NULL)
        return false;
    *reduction = (reduction_t){op, format, method, format.first.width + format.second.width,
                               method->partial_size};
    return true;
}

static void load(const reduction_t *reduction, operand_t operand, size_t index, partial_t *partial)
{
    const char *data = operand.data;
    if (operand.folded)
        memcpy(partial, data + index * reduction->partial_size, reduction->partial_size);
    else
        reduction->method->load(reduction, data + index * reduction->element_size, partial);
}

static void fold_element(const reduction_t *reduction, const operand_t *operands,
                         size_t operand_count, size_t index, partial_t *partial)
{
    load(reduction, operands[0], index, partial);
    for (size_t i = 1; i < operand_count; i++) {
        partial_t other;
        load(reduction, operands[i], index, &other);
        reduction->method->fold(reduction, partial, &other);
    }
}

/* Our arithmetic may overflow where the program's does not. */
static void hold_exceptions(const reduction_t *reduction, fenv_t *saved)
{
    if (is_real(reduction->format.first))
        feholdexcept(saved);
}

static void restore_exceptions(const reduction_t *reduction, const fenv_t *saved)
{
    if (is_real(reduction->format.first))
        fesetenv(saved);
}

void reduction_fold(const reduction_t *reduction, const operand_t *operands, size_t operand_count,
                    size_t count, void *partials)
{
    fenv_t saved;
    hold_exceptions(reduction, &saved);
    for (size_t index = 0; index < count; index++) {
        partial_t partial;
        fold_element(reduction, operands, operand_count, index, &partial);
        memcpy((char *)partials + index * reduction->partial_size, &partial,
               reduction->partial_size);
    }
    restore_exceptions(reduction, &saved);
}

static void describe(const reduction_t *reduction, const partial_t *expected, const char *element,
                     wrong_element_t *wrong)
{
    const element_format_t *format = &reduction->format;
    reduction->method->print(reduction, expected, wrong->expected, sizeof(wrong->expected));
    bool two = format->second.class != NUMBER_NONE;
    if (two || is_real(format->first))
        real_print(format, real_read(format->first, element),
                   two ? real_read(format->second, element + format->first.width) : 0,
                   wrong->actual, sizeof(wrong->actual));
    else
        integer_print(format->first, integer_read(format->first, element), wrong->actual,
                      sizeof(wrong->actual));
}

bool reduction_accepts(const reduction_t *reduction, const operand_t *operands,
                       size_t operand_count, const void *result, size_t count,
                       wrong_element_t *wrong)
{
    fenv_t saved;
    hold_exceptions(reduction, &saved);
    size_t index = 0;
    while (index < count) {
        if (index % STRETCH == 0 && count - index >= STRETCH &&
            stretch_matches(reduction, operands, operand_count, index, result)) {
            index += STRETCH;
            continue;
        }
        partial_t partial;
        const char *element = (const char *)result + index * reduction->element_size;
        fold_element(reduction, operands, operand_count, index, &partial);
        if (!reduction->method->accepts(reduction, &partial, element)) {
            wrong->index = index;
            describe(reduction, &partial, element, wrong);
            break;
        }
        index++;
    }
    restore_exceptions(reduction, &saved);
    return index == count;
}
