/* Sums and extremes of the common types, in loops that the compiler vectorises. */
#include "reduction_stretch.h"

#include <stdint.h>
#include <string.h>

typedef bool matcher_t(reduction_operator_t op, const operand_t *operands, size_t operand_count,
                       size_t offset, const char *result);

/* `wrapping` is the type in which a sum may overflow. */
#define DEFINE_MATCHER(name, type, wrapping)                                                       \
    static bool name(reduction_operator_t op, const operand_t *operands, size_t operand_count,     \
                     size_t offset, const char *result)                                            \
    {                                                                                              \
        type totals[STRETCH], terms[STRETCH]; /* NOLINT(bugprone-macro-parentheses) */             \
        memcpy(totals, (const char *)operands[0].data + offset, sizeof(totals));                   \
        for (size_t i = 1; i < operand_count; i++) {                                               \
            memcpy(terms, (const char *)operands[i].data + offset, sizeof(terms));                 \
            if (op == REDUCTION_SUM)                                                               \
                for (size_t k = 0; k < STRETCH; k++)                                               \
                    totals[k] = (type)((wrapping)totals[k] + (wrapping)terms[k]);                  \
            else if (op == REDUCTION_MIN)                                                          \
                for (size_t k = 0; k < STRETCH; k++)                                               \
                    totals[k] = terms[k] < totals[k] ? terms[k] : totals[k];                       \
            else                                                                                   \
                for (size_t k = 0; k < STRETCH; k++)                                               \
                    totals[k] = terms[k] > totals[k] ? terms[k] : totals[k];                       \
        }                                                                                          \
        return memcmp((const char *)totals, result + offset, sizeof(totals)) == 0;                 \
    }

DEFINE_MATCHER(floats_match, float, float)
DEFINE_MATCHER(doubles_match, double, double)
DEFINE_MATCHER(int32s_match, int32_t, uint32_t)
DEFINE_MATCHER(int64s_match, int64_t, uint64_t)
DEFINE_MATCHER(uint32s_match, uint32_t, uint32_t)
DEFINE_MATCHER(uint64s_match, uint64_t, uint64_t)

static matcher_t *matcher_for(number_format_t format)
{
    static matcher_t *const matchers[NUMBER_QUAD + 1][2] = {
        [NUMBER_SIGNED] = {int32s_match, int64s_match},
        [NUMBER_UNSIGNED] = {uint32s_match, uint64s_match},
        [NUMBER_REAL] = {floats_match, doubles_match},
    };
    return format.width == 4 || format.width == 8 ? matchers[format.class][format.width / 8] : NULL;
}

bool stretch_matches(const reduction_t *reduction, const operand_t *operands, size_t operand_count,
                     size_t first, const char *result)
{
    reduction_operator_t op = reduction->op;
    matcher_t *matches = matcher_for(reduction->format.first);
    if (matches == NULL || op == REDUCTION_PROD || op > REDUCTION_MAX)
        return false;
    for (size_t i = 0; i < operand_count; i++)
        if (operands[i].folded)
            return false;
    size_t offset = first * reduction->element_size;
    size_t second_half = offset + (size_t)STRETCH * reduction->format.first.width;
    return matches(op, operands, operand_count, offset, result) &&
           (!reduction->format.is_complex ||
            matches(op, operands, operand_count, second_half, result));
}
