/* Properties of the independent reductions, with seeded random terms. Link it with
 * the arithmetic of modules/checksum, cmocka and libm. */
#include "modules/checksum/reduction.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>
#include <complex.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_TERMS = 40,
    TRIALS = 4000
};

#define SCALAR(class, type) ((element_format_t){{class, sizeof(type)}, {NUMBER_NONE, 0}, false})
#define COMPLEX(type)                                                                              \
    ((element_format_t){{NUMBER_REAL, sizeof(type)}, {NUMBER_REAL, sizeof(type)}, true})

static unsigned short seed[3] = {4, 6, 8};
static wrong_element_t wrong;

static size_t below(size_t limit)
{
    return (size_t)nrand48(seed) % limit;
}

/* Judges the terms one by one, and again with some of them folded first as a tree would. */
static bool accepts(reduction_operator_t op, element_format_t format, const void *terms,
                    size_t count, const void *result)
{
    reduction_t reduction;
    operand_t operands[MOST_TERMS];
    assert_true(reduction_choose(op, format, &reduction));
    for (size_t i = 0; i < count; i++)
        operands[i] = (operand_t){(const char *)terms + i * reduction.element_size, false};
    bool verdict = reduction_accepts(&reduction, operands, count, result, 1, &wrong);

    char partial[128];
    size_t kept = below(count);
    reduction_fold(&reduction, operands + kept, count - kept, 1, partial);
    operands[kept] = (operand_t){partial, true};
    assert_int_equal(reduction_accepts(&reduction, operands, kept + 1, result, 1, &wrong), verdict);
    return verdict;
}

/* Of either sign, and spread over `spread` powers of two. */
static long double random_real(int spread)
{
    long double fraction = erand48(seed) + 0x1p-48L * erand48(seed);
    return ldexpl(below(2) ? 1 + fraction : -1 - fraction, (int)below((size_t)spread) - spread / 2);
}

/* Combines random pairs in the type's own arithmetic until one is left. */
#define ANY_ORDER(name, type, format, term, widest)                                                \
    static void name(void **state)                                                                 \
    {                                                                                              \
        (void)state;                                                                               \
        for (int trial = 0; trial < TRIALS; trial++) {                                             \
            type terms[MOST_TERMS],                                                                \
                work[MOST_TERMS] = {0}; /* NOLINT(bugprone-macro-parentheses) */                   \
            size_t count = 1 + below(trial % 3 ? 4 : MOST_TERMS);                                  \
            int spread = trial % 5 ? 3 : 1 + (int)below(widest);                                   \
            reduction_operator_t op = trial % 2 ? REDUCTION_SUM : REDUCTION_PROD;                  \
            for (size_t i = 0; i < count; i++)                                                     \
                terms[i] = work[i] = (type)(term);                                                 \
            for (size_t left = count; left > 1; left--) {                                          \
                size_t i = below(left), j = below(left - 1);                                       \
                type taken = work[i];                                                              \
                work[i] = work[left - 1];                                                          \
                work[j] = op == REDUCTION_SUM ? work[j] + taken : work[j] * taken;                 \
            }                                                                                      \
            assert_true(accepts(op, format, terms, count, work));                                  \
            work[0] += op == REDUCTION_SUM ? (type)0.25 : work[0] / 1024;                          \
            assert_true(spread != 3 || !accepts(op, format, terms, count, work));                  \
        }                                                                                          \
    }

#define RANDOM_COMPLEX (random_real(spread) + I * random_real(spread))

ANY_ORDER(floats_pass_in_any_order, float, SCALAR(NUMBER_REAL, float), random_real(spread), 320)
ANY_ORDER(doubles_pass_in_any_order, double, SCALAR(NUMBER_REAL, double), random_real(spread), 2200)
ANY_ORDER(long_doubles_pass_in_any_order, long double, SCALAR(NUMBER_REAL, long double),
          random_real(spread), 33000)
ANY_ORDER(complex_floats_pass_in_any_order, float complex, COMPLEX(float), RANDOM_COMPLEX, 320)
ANY_ORDER(complex_doubles_pass_in_any_order, double complex, COMPLEX(double), RANDOM_COMPLEX, 2200)

static void the_last_bit_counts_where_no_order_rounds(void **state)
{
    (void)state;
    const double terms[] = {1, 2.5, 1024, -7, 0.125};
    double sum = 1020.625, off = nextafter(sum, 0);
    assert_true(accepts(REDUCTION_SUM, SCALAR(NUMBER_REAL, double), terms, 5, &sum));
    assert_false(accepts(REDUCTION_SUM, SCALAR(NUMBER_REAL, double), terms, 5, &off));
    assert_string_equal(wrong.expected, "1020.625");
    assert_string_equal(wrong.actual, "1020.6249999999999");
}

static void another_rounding_mode_is_allowed_for(void **state)
{
    (void)state;
    const float terms[] = {1, 0x1p-30F}, up = 1 + FLT_EPSILON;
    assert_false(accepts(REDUCTION_SUM, SCALAR(NUMBER_REAL, float), terms, 2, &up));
    fesetround(FE_UPWARD);
    assert_true(accepts(REDUCTION_SUM, SCALAR(NUMBER_REAL, float), terms, 2, &up));
    fesetround(FE_TONEAREST);
}

/* Every int8_t is tried as the result: just one passes, unless some order overflows. */
static void integers_are_exact_unless_some_order_overflows(void **state)
{
    (void)state;
    static const struct {
        reduction_operator_t op;
        number_class_t class;
        int8_t terms[3], right;
        int accepted;
    } cases[] = {
        {REDUCTION_SUM, NUMBER_SIGNED, {100, 27, -128}, -1, 1},
        {REDUCTION_SUM, NUMBER_SIGNED, {100, 28, -128}, 0, 256},
        {REDUCTION_SUM, NUMBER_UNSIGNED, {100, 100, 55}, -1, 1},
        {REDUCTION_SUM, NUMBER_UNSIGNED, {100, 100, 56}, 0, 256},
        {REDUCTION_PROD, NUMBER_SIGNED, {-5, 5, 5}, -125, 1},
        {REDUCTION_PROD, NUMBER_SIGNED, {6, 5, 5}, 0, 256},
        {REDUCTION_PROD, NUMBER_SIGNED, {100, 100, 0}, 0, 1},
        {REDUCTION_MIN, NUMBER_SIGNED, {7, -1, 9}, -1, 1},
        {REDUCTION_MIN, NUMBER_UNSIGNED, {7, -1, 9}, 7, 1},
        {REDUCTION_MAX, NUMBER_UNSIGNED, {7, -1, 9}, -1, 1},
        {REDUCTION_BAND, NUMBER_BYTE, {7, -2, 14}, 6, 1},
        {REDUCTION_BOR, NUMBER_SIGNED, {1, -128, 2}, -125, 1},
        {REDUCTION_BXOR, NUMBER_UNSIGNED, {1, 3, 7}, 5, 1},
        {REDUCTION_LAND, NUMBER_SIGNED, {1, 2, 4}, 1, 255},
        {REDUCTION_LOR, NUMBER_LOGICAL, {0, 0, 0}, 0, 1},
        {REDUCTION_LXOR, NUMBER_SIGNED, {1, 2, 0}, 0, 1},
    };
    for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
        element_format_t format = SCALAR(cases[i].class, int8_t);
        int accepted = 0;
        for (int value = 0; value <= UINT8_MAX; value++)
            accepted += accepts(cases[i].op, format, cases[i].terms, 3, &(uint8_t){(uint8_t)value});
        assert_int_equal(accepted, cases[i].accepted);
        assert_true(accepts(cases[i].op, format, cases[i].terms, 3, &cases[i].right));
    }
    const uint64_t wide[] = {UINT64_MAX - 1, 1, 1};
    assert_false(accepts(REDUCTION_SUM, SCALAR(NUMBER_UNSIGNED, uint64_t), wide, 2, wide));
    assert_string_equal(wrong.expected, "18446744073709551615");
    assert_true(accepts(REDUCTION_SUM, SCALAR(NUMBER_UNSIGNED, uint64_t), wide, 3, wide));
}

static void what_the_standard_leaves_open_passes(void **state)
{
    (void)state;
    const element_format_t format = SCALAR(NUMBER_REAL, double);
    const double open[][3] = {{1, NAN, 2}, {INFINITY, -INFINITY, 1}, {DBL_MAX, DBL_MAX, -DBL_MAX}};
    const double zeros[] = {0.0, -0.0}, any = 42;
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_OVERFLOW | FE_INVALID);
    for (size_t i = 0; i < 3; i++) {
        assert_true(accepts(REDUCTION_SUM, format, open[i], 3, &any));
        assert_true(accepts(REDUCTION_PROD, format, open[i], 3, &any));
    }
    for (reduction_operator_t op = REDUCTION_SUM; op <= REDUCTION_MAX; op++) {
        assert_true(accepts(op, format, open[0], 3, &any));
        assert_true(accepts(op, format, zeros, 2, &zeros[0]));
        assert_true(accepts(op, format, zeros, 2, &zeros[1]));
        assert_false(accepts(op, format, zeros, 2, &any));
    }
    assert_int_equal(fedisableexcept(FE_ALL_EXCEPT), FE_OVERFLOW | FE_INVALID);
    assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
}

static void ties_go_to_the_lowest_index(void **state)
{
    (void)state;
    const element_format_t format = {{NUMBER_SIGNED, 4}, {NUMBER_SIGNED, 4}, false};
    const int32_t pairs[][2] = {{-3, 8}, {5, 4}, {-3, 2}, {5, 6}};
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(accepts(REDUCTION_MINLOC, format, pairs, 4, pairs[i]), i == 2);
        assert_int_equal(accepts(REDUCTION_MAXLOC, format, pairs, 4, pairs[i]), i == 1);
    }
    assert_string_equal(wrong.expected, "(5, 4)");
    assert_string_equal(wrong.actual, "(5, 6)");
}

static void the_first_wrong_element_of_a_long_sum_is_found(void **state)
{
    (void)state;
    enum {
        COUNT = 700
    };
    float terms[2 * COUNT], sums[2 * COUNT];
    for (int i = 0; i < 2 * COUNT; i++) {
        terms[i] = (float)i;
        sums[i] = 2.0F * (float)i;
    }
    const operand_t operands[] = {{terms, false}, {terms, false}};
    reduction_t reduction;
    assert_true(reduction_choose(REDUCTION_SUM, COMPLEX(float), &reduction));
    assert_true(reduction_accepts(&reduction, operands, 2, sums, COUNT, &wrong));
    for (size_t i = 2 * (size_t)COUNT; i-- > 0;) {
        sums[i]++;
        assert_false(reduction_accepts(&reduction, operands, 2, sums, COUNT, &wrong));
        assert_int_equal(wrong.index, i / 2);
        sums[i]--;
    }
}

/* The terms are all ones and all zeros, so the right answer depends on the sign alone. */
static void long_extremes_heed_the_sign(void **state)
{
    (void)state;
    static uint64_t ones[300], zeros[300];
    memset(ones, 0xff, sizeof(ones));
    const operand_t operands[] = {{ones, false}, {zeros, false}};
    for (unsigned choice = 0; choice < 8; choice++) {
        bool is_signed = choice & 1, least = choice & 2;
        element_format_t format = {
            .first = {is_signed ? NUMBER_SIGNED : NUMBER_UNSIGNED, choice & 4 ? 8 : 4}};
        reduction_t reduction;
        assert_true(reduction_choose(least ? REDUCTION_MIN : REDUCTION_MAX, format, &reduction));
        assert_int_equal(reduction_accepts(&reduction, operands, 2, ones, 256, &wrong),
                         is_signed == least);
        assert_int_equal(reduction_accepts(&reduction, operands, 2, zeros, 256, &wrong),
                         is_signed != least);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_pass_in_any_order),
        cmocka_unit_test(doubles_pass_in_any_order),
        cmocka_unit_test(long_doubles_pass_in_any_order),
        cmocka_unit_test(complex_floats_pass_in_any_order),
        cmocka_unit_test(complex_doubles_pass_in_any_order),
        cmocka_unit_test(the_last_bit_counts_where_no_order_rounds),
        cmocka_unit_test(another_rounding_mode_is_allowed_for),
        cmocka_unit_test(integers_are_exact_unless_some_order_overflows),
        cmocka_unit_test(what_the_standard_leaves_open_passes),
        cmocka_unit_test(ties_go_to_the_lowest_index),
        cmocka_unit_test(the_first_wrong_element_of_a_long_sum_is_found),
        cmocka_unit_test(long_extremes_heed_the_sign),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
