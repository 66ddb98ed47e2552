/* The regression and the rules around it, on runs made up from formulas. */
#include "tests/scale/synthetic.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <math.h>
#include <string.h>

enum {
    LAWS = 12
};

static made_up_t made;
static size_t faulty; /* from 1 */
static double factor;
static uint32_t first_faulty_rank;

static double law(size_t feature, const controls_t *run, uint32_t rank)
{
    double p = run->ranks;
    const double laws[LAWS] = {
        70,
        10 * (p - 1),
        8 * ceil(log2(p)),
        3 * p * p + 5,
        floor(100000 / p) + (rank < 100000 % run->ranks),
        rank == 0 ? 6 * (p - 1) : 6,
        20.0 * (rank + 1),
        50 * p * ceil(log2(p)),
        rank + 1 < p ? 40 : 0,
        floor(1e6 / sqrt(p)),
        (double)(9000 + mixed(rank + 977 * run->ranks) % 2000),
        floor(50400.0 / grid_balanced(run->ranks, 2).extents[0]),
    };
    bool acts = feature + 1 == faulty && run->ranks > 16 && rank >= first_faulty_rank;
    return laws[feature] * (acts ? factor : 1);
}

static const outlook_t *predict(const uint32_t *sizes, uint32_t target, size_t features,
                                formula_t formula)
{
    free_made_up(&made);
    for (; *sizes != 0; sizes++)
        make_up_run(&made, (controls_t){.ranks = *sizes}, features, formula);
    make_up_run(&made, (controls_t){.ranks = target}, features, formula);
    return conclude_made_up(&made);
}

static int clear(void **state)
{
    (void)state;
    free_made_up(&made);
    faulty = first_faulty_rank = 0;
    return 0;
}

static const uint32_t powers[] = {2, 4, 8, 16, 0}, assorted[] = {3, 4, 6, 9, 12, 0};

static void correct_laws_hold_at_every_size(void **state)
{
    (void)state;
    for (uint32_t target = 17; target <= 64; target++) {
        for (int set = 0; set < 2; set++) {
            const outlook_t *outlook = predict(set ? powers : assorted, target, LAWS, law);
            assert_int_equal(outlook->predicted_count, LAWS);
            if (made.findings.count > 0)
                fail_msg("%s", made.findings.items[0].message);
        }
    }
}

static void a_fault_in_any_law_is_one_finding_with_its_ranks(void **state)
{
    (void)state;
    for (faulty = 1; faulty <= LAWS; faulty++) {
        for (int high = 0; high < 2; high++) {
            first_faulty_rank = high ? 24 : 0;
            factor = faulty == LAWS ? 20 : 5; /* powers of two show that grid only as a step */
            const outlook_t *outlook = predict(powers, 32, LAWS, law);
            assert_int_equal(made.findings.count, 1);
            assert_int_equal(outlook->deviations[0].feature->identity, faulty);
            assert_int_equal(outlook->deviations[0].change, CHANGE_ROSE);
            if (high)
                assert_int_equal(ranks_first(&made.findings.items[0].ranks), 24);
        }
        first_faulty_rank = 0;
        factor = 0;
        assert_int_equal(predict(assorted, 48, LAWS, law)->deviation_count, 1);
        assert_non_null(strstr(made.findings.items[0].message, "never called"));
    }
}

static void the_curve_is_the_law(void **state)
{
    (void)state;
    static const char *const curves[] = {"70", "10*P - 10", "8*ceil(log2(P))", "5 + 3*P^2"};
    factor = 3;
    for (faulty = 1; faulty <= 4; faulty++)
        assert_string_equal(predict(assorted, 40, LAWS, law)->deviations[0].curve,
                            curves[faulty - 1]);
}

static double noise(size_t feature, const controls_t *run, uint32_t rank)
{
    return exp2(4 + (double)(mixed(mixed(feature * 100 + run->ranks) + rank) % 1000) / 100);
}

static void noise_raises_nothing(void **state)
{
    (void)state;
    const outlook_t *outlook = predict(powers, 64, 200, noise);
    assert_int_equal(made.findings.count, 0);
    assert_true(outlook->pruned > 50);
}

/* Feature 1 is new on the ranks above a power of two. */
static double leaves_out(size_t feature, const controls_t *run, uint32_t rank)
{
    return feature == 0 ? 5 : rank >= power_below(run->ranks);
}

static void ranks_above_a_power_of_two_may_be_split_off(void **state)
{
    (void)state;
    for (int splits = 0; splits < 2; splits++) {
        free_made_up(&made);
        for (uint32_t ranks = 2; ranks <= 32; ranks *= 2)
            make_up_run(&made, (controls_t){.ranks = ranks < 32 ? ranks : 24}, 2, leaves_out);
        scale_t *target = summary_state(&made.runs[4], &method_scale);
        feature_t *feature = map_at(&target->census.features, 1);
        feature->part = PART_COLLECTIVE;
        feature->call = splits ? "MPI_Comm_split" : "MPI_Bcast";
        assert_int_equal(conclude_made_up(&made)->deviation_count, 1);
        assert_int_equal(made.findings.count, !splits);
    }
}

static double tripled(size_t feature, const controls_t *run, uint32_t rank)
{
    (void)rank;
    return (double)(feature % 50 + 10) * (run->ranks > 4 ? 3 : 1);
}

static void a_fault_in_very_many_paths_is_one_finding(void **state)
{
    (void)state;
    const outlook_t *outlook = predict((const uint32_t[]){1, 2, 3, 4, 0}, 5, 100000, tripled);
    assert_int_equal(outlook->deviation_count, 100000);
    assert_int_equal(made.findings.count, 1);
}

static double by_size(size_t feature, const controls_t *run, uint32_t rank)
{
    (void)rank;
    double n = (double)run->sizes[0], p = run->ranks;
    return feature == 0 ? 7 + 2 * n * n / p * (run->ranks > 16 ? factor : 1) : n * log2(p);
}

static void a_named_size_is_a_control(void **state)
{
    (void)state;
    static const controls_t runs[] = {{2, 1, {400}, {0}},  {4, 1, {100}, {0}},
                                      {8, 1, {800}, {0}},  {8, 1, {200}, {0}},
                                      {16, 1, {400}, {0}}, {32, 1, {3200}, {0}}};
    for (int times = 1; times <= 2; times++) {
        factor = times;
        free_made_up(&made);
        for (size_t i = 0; i < 6; i++)
            make_up_run(&made, runs[i], 2, by_size);
        const outlook_t *outlook = conclude_made_up(&made);
        assert_int_equal(made.findings.count, times - 1);
        assert_float_equal(outlook->reach, 3, 1e-9);
        if (times == 2)
            assert_string_equal(outlook->deviations[0].curve, "7 + 2*N^2/P");
    }
}

static void the_trend_breaks_only_with_a_fault(void **state)
{
    (void)state;
    const outlook_t *outlook = predict(powers, 64, LAWS, law);
    assert_true(outlook->trend.known && outlook->trend.distance < outlook->trend.limit);
    assert_true(outlook->trend.correlation > 0.99);
    faulty = 1;
    factor = 4;
    outlook = predict(powers, 64, LAWS, law);
    assert_true(outlook->trend.distance > outlook->trend.limit);
}

static void levels_merge_in_any_order_and_stay_few(void **state)
{
    (void)state;
    levels_t whole = {0}, parts[3] = {{0}}, merged = {0};
    for (uint32_t rank = 0; rank < 3000; rank++) {
        uint64_t value = mixed(rank) % (rank % 3 == 0 ? 50 : 1000000);
        levels_add(&whole, value, rank);
        levels_add(&parts[rank % 3], value, rank);
    }
    for (size_t i = 0; i < 3; i++) {
        levels_merge(&merged, &parts[(i + 2) % 3]);
        levels_free(&parts[(i + 2) % 3]);
    }
    assert_in_range(whole.count, LEVEL_LIMIT / 2, LEVEL_LIMIT);
    assert_int_equal(merged.count, whole.count);
    for (uint32_t rank = 0; rank < 3000; rank++)
        assert_true(levels_at(&merged, rank, -1) == levels_at(&whole, rank, -2));
    levels_free(&whole);
    levels_free(&merged);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(correct_laws_hold_at_every_size, clear),
        cmocka_unit_test_teardown(a_fault_in_any_law_is_one_finding_with_its_ranks, clear),
        cmocka_unit_test_teardown(the_curve_is_the_law, clear),
        cmocka_unit_test_teardown(noise_raises_nothing, clear),
        cmocka_unit_test_teardown(a_fault_in_very_many_paths_is_one_finding, clear),
        cmocka_unit_test_teardown(ranks_above_a_power_of_two_may_be_split_off, clear),
        cmocka_unit_test_teardown(a_named_size_is_a_control, clear),
        cmocka_unit_test_teardown(the_trend_breaks_only_with_a_fault, clear),
        cmocka_unit_test(levels_merge_in_any_order_and_stay_few),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
