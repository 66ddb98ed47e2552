/* The analysis of made-up jobs on many nodes, of which only a sample of the ranks is kept. */
#include "tests/model/made_up.h"

#include <math.h>

enum {
    LARGE = 1500,
    CULPRIT = 1234,
    SLOW_NODE = 7,
    TRIALS = 3,
};

#define LARGE_TEST(name) cmocka_unit_test_setup_teardown(name, begin, leave_directory)

static int begin(void **state)
{
    memset(&made_up, 0, sizeof(made_up));
    return enter_directory(state);
}

/* Makes the JSON report of one job against another. */
static void compare(workload_t known, workload_t workload)
{
    char base[PATH_MAX + 8];
    snprintf(base, sizeof(base), "%s.base", fixture.directory);
    assert_true(mkdir(base, 0700) == 0 && chdir(base) == 0);
    make_job(LARGE, 1, known);
    assert_int_equal(chdir(fixture.directory), 0);
    make_job(LARGE, 1, workload);
    capture_t out = begin_capture(stdout);
    report_command(5, (char *[]){"report", ".", "--json", "--baseline", base, NULL});
    end_capture(out, &fixture.out);
    json_decref(fixture.json);
    fixture.json = json_loads(fixture.out, 0, NULL);
    assert_int_equal(chdir(base), 0);
    empty_directory();
    assert_true(chdir(fixture.directory) == 0 && rmdir(base) == 0);
    assert_at("models.0.baselines", "1");
}

static void expect(workload_t workload, const char *culprits)
{
    make_job(LARGE, 1, workload);
    analyse();
    assert_at("findings.0.ranks", culprits != NULL ? culprits : "absent");
    assert_at("findings.#", culprits != NULL ? "1" : "0");
}

static double delay(uint32_t rank, uint32_t step)
{
    return rank == CULPRIT && step == 17 ? 300 : 0;
}

static double one_exact_delay(uint32_t rank, uint32_t step)
{
    fixture.random = 1 + (uint64_t)rank * 1000003 + (uint64_t)step * 7919;
    return even(rank, step) + delay(rank, step);
}

static void the_order_of_the_ranks_changes_nothing(void **state)
{
    (void)state;
    expect(one_exact_delay, "1234");
    assert_at("models.0.clusters.0.ranks", "0-1233,1235-1499");
    assert_in_range(strtoul(at("models.0.ranks.#"), NULL, 10), 128, 160);
    json_t *first = json_incref(fixture.json);
    make_job(LARGE, 7, one_exact_delay);
    analyse();
    assert_true(json_equal(first, fixture.json));
    json_decref(first);
}

/* One visit in a thousand is held up by 100 ms or more, and one in 16,000 by 400 ms. */
static double heavy_tail(uint32_t rank, uint32_t step)
{
    return even(rank, step) + 3.2 * (1 / sqrt(uniform()) - 1);
}

static double heavy_tail_and_stall(uint32_t rank, uint32_t step)
{
    return heavy_tail(rank, step) + 300 * delay(rank, step);
}

static double hiccups(uint32_t rank, uint32_t step)
{
    return even(rank, step) + (uniform() < 0.001 ? 100 + 100 * uniform() : 0);
}

static double hiccups_and_stall(uint32_t rank, uint32_t step)
{
    return hiccups(rank, step) + 5 * delay(rank, step);
}

static void the_end_of_a_heavy_tail_is_no_anomaly(void **state)
{
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++)
        expect(heavy_tail, NULL);
    expect(heavy_tail_and_stall, "1234");
    expect(hiccups, NULL);
    expect(hiccups_and_stall, "1234");
}

/* The first rank of each node writes every seventh step, and a tenth of all are at a boundary. */
static double with_roles(uint32_t rank, uint32_t step)
{
    return even(rank, step) * (rank % 10 == 3 ? 1.3 : 1) +
           (rank % RANKS_PER_NODE == 0 && step % 7 == 0 ? 900 : 0);
}

static double with_roles_and_delay(uint32_t rank, uint32_t step)
{
    return with_roles(rank, step) + delay(rank, step);
}

static double noisy_masters(uint32_t rank, uint32_t step)
{
    (void)step;
    return rank % 25 == 0 ? -400 * log(uniform()) : 0;
}

static void masters_and_boundaries_hide_no_fault_and_are_none(void **state)
{
    (void)state;
    made_up.extra = noisy_masters;
    expect(with_roles, NULL);
    expect(with_roles_and_delay, "1234");
    assert_at("findings.0.phase", "17");
}

static double master_hiccups(uint32_t rank, uint32_t step)
{
    return with_roles(rank, step) + (rank == 500 && step == 9 ? 400 : 0);
}

static double master_hiccups_and_delay(uint32_t rank, uint32_t step)
{
    return master_hiccups(rank, step) + 5 * delay(rank, step);
}

static double master_stalls(uint32_t rank, uint32_t step)
{
    return master_hiccups(rank, step) + (rank == 500 && step == 17 ? 9000 : 0);
}

static void a_hiccup_leaves_a_master_its_excuse_and_a_stall_does_not(void **state)
{
    (void)state;
    expect(master_hiccups, NULL);
    expect(master_hiccups_and_delay, "1234");
    expect(master_stalls, "500");
    assert_at("findings.0.phase", "17");
}

static double last_ranks_write(uint32_t rank, uint32_t step)
{
    return even(rank, step) + ((rank + 1) % RANKS_PER_NODE == 0 && step % 7 == 0 ? 900 : 0);
}

static double last_ranks_write_and_delay(uint32_t rank, uint32_t step)
{
    return last_ranks_write(rank, step) + (rank == CULPRIT && step == 14 ? 600 : 0);
}

static double one_node_is_held_up_often(uint32_t rank, uint32_t step)
{
    return even(rank, step) + (rank >= 700 && rank < 704 && step % 7 == 0 ? 900 : 0);
}

static void periodic_work_on_many_nodes_is_routine_and_on_one_is_not(void **state)
{
    (void)state;
    expect(last_ranks_write, NULL);
    expect(last_ranks_write_and_delay, "1234");
    expect(one_node_is_held_up_often, "700-703");
}

static double one_slow_rank(uint32_t rank, uint32_t step)
{
    return even(rank, step) * (rank == CULPRIT ? 2.2 : 1);
}

static double one_slow_node(uint32_t rank, uint32_t step)
{
    return even(rank, step) * (rank / RANKS_PER_NODE == SLOW_NODE ? 2.2 : 1);
}

static double one_busy_rank_on_each_node(uint32_t rank, uint32_t step)
{
    return even(rank, step) * (rank % RANKS_PER_NODE == 5 ? 2.2 : 1);
}

static double one_node_pauses(uint32_t rank, uint32_t step)
{
    return even(rank, step) + (rank / RANKS_PER_NODE == SLOW_NODE && step == 17 ? 300 : 0);
}

static void every_rank_of_a_slow_node_is_named(void **state)
{
    (void)state;
    expect(one_slow_rank, "1234");
    expect(one_slow_node, "700-799");
    expect(one_node_pauses, "700-799");
    expect(one_busy_rank_on_each_node, NULL);
}

static double some_ranks_pause(uint32_t rank, uint32_t step)
{
    return even(rank, step) + (rank % 300 == 5 && step == 17 ? 300 : 0);
}

static void ranks_of_several_nodes_that_pause_together_are_one_finding(void **state)
{
    (void)state;
    expect(some_ranks_pause, "5,305,605,905,1205");
}

static double slow_rack(uint32_t rank, uint32_t step)
{
    return even(rank, step) * (rank >= 1150 ? 3 : 1);
}

static void a_baseline_judges_ranks_that_its_sample_lacks(void **state)
{
    (void)state;
    compare(even, one_busy_rank_on_each_node);
    assert_at("findings.0.ranks", "5,105,205,305,405,505,605,705,805,905,1005,1105,1205,1305,1405");
    compare(one_busy_rank_on_each_node, one_busy_rank_on_each_node);
    assert_at("findings.#", "0");
    compare(even, slow_rack);
    assert_has(at("findings.0.message"), " and more were slower than in the baseline");
}

static double loner_is_fastest(uint32_t rank, uint32_t step)
{
    return rank == made_up.loner ? 10 : even(rank, step);
}

static double loner_is_slowest(uint32_t rank, uint32_t step)
{
    return rank == made_up.loner ? 12 : even(rank, step);
}

static void a_call_that_the_baseline_has_too_is_no_detour(void **state)
{
    (void)state;
    made_up.loner = CULPRIT;
    compare(loner_is_fastest, loner_is_slowest);
    assert_at("findings.#", "0");
}

static double two_halves(uint32_t rank, uint32_t step)
{
    return even(rank, step) * (rank < 600 ? 1 : 8);
}

static void ranks_that_are_not_kept_join_their_clusters(void **state)
{
    (void)state;
    expect(two_halves, NULL);
    assert_at("models.0.clusters.#", "2");
    assert_at("models.0.clusters.0.ranks", "0-599");
    assert_at("models.0.clusters.1.ranks", "600-1499");
}

static double two_faults(uint32_t rank, uint32_t step)
{
    return even(rank, step) + (rank == 150 && step == 9 ? 300 : rank == 20 && step == 20 ? 500 : 0);
}

static uint64_t seconds_ahead(uint32_t node)
{
    return 3 * SECOND / 2 * node;
}

static uint64_t hours_ahead(uint32_t node)
{
    return node == 1 ? 7200 * SECOND : 0;
}

static void expect_the_earlier_first(uint64_t (*clock_lead)(uint32_t node))
{
    made_up.clock_lead = clock_lead;
    make_job(2 * RANKS_PER_NODE, 1, two_faults);
    analyse();
    assert_at("findings.0.ranks", "150");
    assert_has(at("findings.0.message"), "in phase 9, 900 ms into the run");
    assert_int_equal(strtoull(at("findings.0.began_ns"), NULL, 10) / MILLISECOND,
                     (LONG_AGO + clock_lead(1)) / MILLISECOND + 900);
    assert_at("findings.1.ranks", "20");
    assert_has(fixture.out, "The nodes' clocks differ by");
}

static void clocks_that_differ_do_not_change_the_order_of_faults(void **state)
{
    (void)state;
    expect_the_earlier_first(seconds_ahead);
    expect_the_earlier_first(hours_ahead);
    made_up.call = "MPI_Recv";
    expect_the_earlier_first(seconds_ahead);
    expect_the_earlier_first(hours_ahead);
}

static void nor_the_parts_that_are_cut_by_time(void **state)
{
    (void)state;
    made_up.by_time = true;
    made_up.clock_lead = hours_ahead;
    make_job(2 * RANKS_PER_NODE, 1, two_faults);
    analyse();
    assert_at("models.0.phases_by", "time");
    assert_at("models.0.phases.#", "16");
    assert_at("findings.0.part", "4");
    assert_at("findings.1.part", "10");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LARGE_TEST(the_order_of_the_ranks_changes_nothing),
        LARGE_TEST(the_end_of_a_heavy_tail_is_no_anomaly),
        LARGE_TEST(masters_and_boundaries_hide_no_fault_and_are_none),
        LARGE_TEST(a_hiccup_leaves_a_master_its_excuse_and_a_stall_does_not),
        LARGE_TEST(periodic_work_on_many_nodes_is_routine_and_on_one_is_not),
        LARGE_TEST(every_rank_of_a_slow_node_is_named),
        LARGE_TEST(ranks_of_several_nodes_that_pause_together_are_one_finding),
        LARGE_TEST(a_baseline_judges_ranks_that_its_sample_lacks),
        LARGE_TEST(a_call_that_the_baseline_has_too_is_no_detour),
        LARGE_TEST(ranks_that_are_not_kept_join_their_clusters),
        LARGE_TEST(clocks_that_differ_do_not_change_the_order_of_faults),
        LARGE_TEST(nor_the_parts_that_are_cut_by_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
