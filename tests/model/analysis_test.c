/* The analysis on made-up records, whose times no machine disturbs. */
#include "tests/model/made_up.h"

#include <math.h>

enum {
    TRIALS = 100,
};

static double exponential(uint32_t rank, uint32_t step)
{
    (void)rank, (void)step;
    return -30 * log(uniform());
}

static double checkpoints(uint32_t rank, uint32_t step)
{
    return even(rank, step) + (rank == 0 && step % 7 == 0 ? 300 : 0) +
           (step == 1 ? 200.0 * rank : 0);
}

static double checkpoints_and_delay(uint32_t rank, uint32_t step)
{
    return checkpoints(rank, step) + (rank == 0 && step == 17 ? 2000 : 0);
}

static double now_and_then(uint32_t rank, uint32_t step)
{
    return even(rank, step) + (rank == 0 && (step == 5 || step == 8 || step == 21) ? 100 : 0);
}

static double two_faults(uint32_t rank, uint32_t step)
{
    return even(rank, step) + (rank == 5 && step == 9 ? 300 : rank == 2 && step == 20 ? 500 : 0);
}

static double lower_half_works(uint32_t rank, uint32_t step)
{
    return even(rank, step) + (rank < 4 && step > 10 && step < 15 ? 100 : 0);
}

static double slow_spell(uint32_t rank, uint32_t step)
{
    return even(rank, step) * (rank == 3 && step >= 11 && step <= 22 ? 2.2 : 1);
}

static void random_work_is_seldom_an_anomaly(void **state)
{
    (void)state;
    int alarms = 0;
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        make_job(3 + trial % 6, 1, exponential);
        analyse();
        alarms += strcmp(at("findings.#"), "0") != 0;
    }
    assert_in_range(alarms, 0, TRIALS / 50);
}

static void the_periodic_work_of_rank_0_hides_no_fault(void **state)
{
    (void)state;
    make_job(4, 1, checkpoints);
    analyse();
    assert_at("findings.#", "0");
    make_job(4, 1, checkpoints_and_delay);
    analyse();
    assert_at("findings.#", "1");
    assert_at("findings.0.ranks", "0");
    assert_at("findings.0.phase", "17");
}

static void repeats_are_one_finding(void **state)
{
    (void)state;
    make_job(4, 1, now_and_then);
    analyse();
    assert_at("findings.#", "1");
    assert_at("findings.0.count", "3");
    assert_at("findings.0.phase", "5");
    assert_at("findings.0.phases", "5,8,21");
}

static void the_earlier_of_two_faults_comes_first(void **state)
{
    (void)state;
    make_job(8, 1, two_faults);
    analyse();
    assert_at("findings.#", "2");
    assert_at("findings.0.ranks", "5");
    assert_at("findings.1.ranks", "2");
}

static void a_slow_spell_is_found_unless_many_ranks_share_it(void **state)
{
    (void)state;
    make_job(8, 1, slow_spell);
    analyse();
    assert_at("findings.0.ranks", "3");
    assert_at("findings.0.phases", "11-22");
    make_job(8, 1, lower_half_works);
    analyse();
    assert_at("findings.#", "0");
}

static double shared_cores(uint32_t rank, uint32_t step)
{
    return 30 * uniform() + (rank == 1 && step == 7 ? 900 : 0);
}

static double taken_core(uint32_t rank, uint32_t step)
{
    return uniform() + (rank == 2 && step >= 12 && step < 24 ? 40 : 0);
}

static void a_core_that_is_taken_is_told_from_cores_that_are_shared(void **state)
{
    (void)state;
    made_up.lost = shared_cores;
    make_job(4, 1, even);
    made_up.lost = taken_core;
    analyse();
    assert_at("findings.#", "0");
    make_job(4, 1, even);
    made_up.lost = NULL;
    analyse();
    assert_at("findings.0.ranks", "2");
    assert_at("findings.0.cause", "core");
    assert_at("findings.0.phase", "12");
}

static double leader_logs(uint32_t rank, uint32_t step)
{
    return even(rank, step) * (rank == 0 ? 3 : 1);
}

static double leader_works_alone(uint32_t rank, uint32_t step)
{
    return even(rank, step) * (rank == 0 ? 3 : 0.001);
}

static double leader_is_slow(uint32_t rank, uint32_t step)
{
    return even(rank, step) * (rank == 0 ? 6 : 1);
}

static void rank_0_may_have_more_work_but_not_many_times_as_much(void **state)
{
    (void)state;
    make_job(4, 1, leader_logs);
    analyse();
    assert_at("findings.#", "0");
    make_job(4, 1, leader_works_alone);
    analyse();
    assert_at("findings.#", "0");
    make_job(4, 1, leader_is_slow);
    analyse();
    assert_at("findings.#", "1");
    assert_at("findings.0.ranks", "0");
}

static void any_bytes_give_a_report(void **state)
{
    (void)state;
    int refused = 0;
    for (uint32_t trial = 0; trial < 2 * TRIALS; trial++) {
        made_up.damage = 1 + trial % 4;
        make_job(4, 1, even);
        analyse();
        refused += strstr(fixture.out, "models that make no sense") != NULL;
        assert_has(report_with("--all"), "4 ranks");
    }
    made_up.damage = 0;
    assert_in_range(refused, 1, 2 * TRIALS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(random_work_is_seldom_an_anomaly),
        TEST(the_periodic_work_of_rank_0_hides_no_fault),
        TEST(repeats_are_one_finding),
        TEST(the_earlier_of_two_faults_comes_first),
        TEST(a_slow_spell_is_found_unless_many_ranks_share_it),
        TEST(a_core_that_is_taken_is_told_from_cores_that_are_shared),
        TEST(rank_0_may_have_more_work_but_not_many_times_as_much),
        TEST(any_bytes_give_a_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
