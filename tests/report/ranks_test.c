/* Sets of ranks agree with a plain array of flags. */
#include "tests/report/fixture.h"
#include "tool/report/base/ranks.h"

enum {
    SIZE = 64
};

static uint64_t fill(ranks_t *set)
{
    uint64_t bits = 0;
    for (uint32_t left = random_below(SIZE); left > 0; left--) {
        uint32_t rank = random_below(SIZE);
        ranks_add(set, rank);
        bits |= UINT64_C(1) << rank;
    }
    return bits;
}

static void assert_set(const ranks_t *set, uint64_t bits)
{
    for (uint32_t rank = 0; rank < SIZE; rank++)
        assert_int_equal(ranks_contain(set, rank), bits >> rank & 1);
    assert_int_equal(ranks_size(set), __builtin_popcountll(bits));
    assert_int_equal(set->count, __builtin_popcountll(bits & ~(bits << 1)));
}

static void the_operations_match_a_model(void **state)
{
    (void)state;
    for (int round = 0; round < 2000; round++) {
        ranks_t a = {0}, b = {0};
        uint64_t in_a = fill(&a), in_b = fill(&b);
        assert_int_equal(ranks_overlap(&a, &b), (in_a & in_b) != 0);
        ranks_t made[] = {ranks_within(&a, &b), ranks_outside(&a, &b), {0}};
        ranks_pile_all(&made[2], &a);
        ranks_pile_all(&made[2], &b);
        ranks_sort(&made[2]);
        const uint64_t expected[] = {in_a & in_b, in_a & ~in_b, in_a | in_b};
        for (size_t i = 0; i < 3; i++) {
            assert_set(&made[i], expected[i]);
            ranks_free(&made[i]);
        }
        ranks_merge(&a, &b);
        assert_set(&a, in_a | in_b);
        ranks_t others = ranks_complement(&a, SIZE);
        assert_set(&others, ~(in_a | in_b));
        ranks_free(&others);
        ranks_free(&a);
        ranks_free(&b);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(the_operations_match_a_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
