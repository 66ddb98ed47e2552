/* Nodes whose clocks differ: who failed first, and who still runs. */
#include "tests/report/fixture.h"

#include <signal.h>
#include <time.h>

#define MILLISECOND (SECOND / 1000)

/* One of three ranks, alone on its node, that ended `ms` later than 10 s after MPI_Init. */
static actor_t on_node(uint64_t rank, record_state_t state, uint64_t ms, int64_t skew_ms)
{
    static const char *const files[] = {"node-a.strata", "node-b.strata", "node-c.strata"};
    actor_t who = actor_in(state, state == RECORD_SIGNALLED ? SIGSEGV : 3, rank, 3);
    who.file = files[rank];
    who.record.node = rank + 1;
    who.record.elapsed_ns += ms * MILLISECOND;
    who.record.saved_ns += (ms + (uint64_t)skew_ms) * MILLISECOND;
    who.record.started_ns += (uint64_t)skew_ms * MILLISECOND;
    return who;
}

static void assert_first_to_fail(const char *rank)
{
    assert_int_equal(report(), 1);
    assert_at("findings.0.kind", "crash");
    assert_at("findings.0.ranks", rank);
    assert_at("run.jobs", "absent");
    empty_directory();
}

static void a_slow_clock_does_not_make_a_rank_the_first_to_fail(void **state)
{
    (void)state;
    static const record_state_t ends[] = {RECORD_SIGNALLED, RECORD_ABORTED, RECORD_EXITED,
                                          RECORD_FAILED};
    for (size_t i = 0; i < 16; i++) {
        save(on_node(0, ends[i / 4], 400, -3600000));
        save(on_node(1, ends[i % 4], 0, 2000));
        actor_t ended = on_node(2, RECORD_SIGNALLED, 900, -86400000);
        ended.record.code = SIGTERM;
        save(ended);
        assert_first_to_fail("1");
    }
}

static void clocks_in_step_decide_when_mpi_init_ended_unevenly(void **state)
{
    (void)state;
    actor_t late = on_node(0, RECORD_ABORTED, 2, 0);
    late.record.elapsed_ns -= 100 * MILLISECOND;
    save(late);
    save(on_node(1, RECORD_ABORTED, 0, 0));
    assert_first_to_fail("1");
}

static void a_rank_that_lost_its_peer_is_not_first_by_a_small_skew(void **state)
{
    (void)state;
    save(on_node(0, RECORD_FAILED, 2, -200));
    save(on_node(1, RECORD_SIGNALLED, 0, 0));
    assert_first_to_fail("1");

    /* Where nothing speaks against the clocks, MPI's error is the cause. */
    save(on_node(0, RECORD_FAILED, 0, 0));
    save(on_node(1, RECORD_SIGNALLED, 50, 0));
    assert_first_to_fail("0");
}

static void an_exit_on_sigterm_is_no_crash_whichever_node_was_told_first(void **state)
{
    (void)state;
    actor_t told = on_node(0, RECORD_SIGNALLED, 0, -5000), obeys = on_node(2, RECORD_EXITED, 9, 0);
    told.record.code = SIGTERM;
    save(told);
    told = on_node(1, RECORD_SIGNALLED, 1, 0);
    told.record.code = SIGTERM;
    save(told);
    obeys.file = told.file;
    obeys.record.node = told.record.node;
    save(obeys);
    assert_int_equal(report(), 0);
    assert_at("run.outcome", "killed");
}

static void save_running(uint64_t rank, time_t seconds_ago, int64_t lead)
{
    actor_t who = on_node(rank, RECORD_RUNNING, 0, 0);
    who.record.run = 5;
    who.record.clock_lead = (uint64_t)lead;
    who.record.saved_ns = (uint64_t)(time(NULL) - seconds_ago + lead) * SECOND;
    who.record.started_ns = who.record.saved_ns - 11 * SECOND;
    save(who);
}

static void a_rank_runs_if_it_has_saved_lately_by_the_file_server(void **state)
{
    (void)state;
    save_running(0, 0, -40000000);
    save_running(1, 0, 40000000);
    save_running(2, 600, 600);
    report();
    assert_at("run.fates", "{\"running\":\"0-1\",\"vanished\":\"2\"}");

    char mark[64];
    int size = snprintf(mark, sizeof(mark), "%016x\n%016jx\n", 5, (uintmax_t)time(NULL));
    append_bytes(".run", mark, (size_t)size);
    report();
    assert_at("run.fates", "{\"vanished\":\"0-2\"}");
    assert_int_equal(remove(".run"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_slow_clock_does_not_make_a_rank_the_first_to_fail),
        TEST(clocks_in_step_decide_when_mpi_init_ended_unevenly),
        TEST(a_rank_that_lost_its_peer_is_not_first_by_a_small_skew),
        TEST(an_exit_on_sigterm_is_no_crash_whichever_node_was_told_first),
        TEST(a_rank_runs_if_it_has_saved_lately_by_the_file_server),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
