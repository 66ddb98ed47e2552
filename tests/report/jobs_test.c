/* Several jobs in one directory never mix. */
#include "tests/report/fixture.h"

#include <signal.h>

static const row_t sends[][2] = {
    {{"MPI_Send", {APPLICATION, 1}, 0, 1, 0, 1}},
    {{"MPI_Send", {APPLICATION, 1}, 0, 100, 0, 1}},
};

/* A rank of the first or second of two launches that share a job ID. */
static actor_t of_launch(uint64_t launch, uint64_t rank, const char *file, uint64_t skew)
{
    actor_t who = actor(rank, 2);
    who.file = file;
    who.rows = sends[launch];
    who.record.launcher = launch + 1;
    who.record.started_ns += (launch * 60 + skew) * SECOND;
    who.record.saved_ns += (launch * 60 + skew) * SECOND;
    return who;
}

static void assert_two_launches(const char *first_count, const char *second_count)
{
    assert_int_equal(report(), 0);
    assert_at("run.jobs.#", "2");
    assert_at("profile.#", "2");
    assert_at("profile.0.job", "1");
    assert_at("profile.0.count", first_count);
    assert_at("profile.1.job", "2");
    assert_at("profile.1.count", second_count);
}

static void a_rank_seen_twice_starts_another_job(void **state)
{
    (void)state;
    for (uint64_t i = 0; i < 4; i++) {
        actor_t who = of_launch(i / 2, i % 2, "node-a.strata", 0);
        who.record.launcher = 1;
        save(who);
    }
    assert_two_launches("2", "200");
    assert_at("findings", "[]");
}

static void another_launcher_starts_another_job(void **state)
{
    (void)state;
    save(of_launch(0, 0, "node-a.strata", 0));
    save(of_launch(1, 1, "node-a.strata", 0));
    assert_two_launches("1", "100");
    assert_at("run.jobs.0.missing_ranks", "1");
    assert_at("run.jobs.1.missing_ranks", "0");
    assert_at("findings.1.job", "2");
}

static void two_launchers_of_different_ranks_at_one_time_are_one_job(void **state)
{
    (void)state;
    actor_t other = actor(1, 2);
    other.record.launcher = 2;
    save(actor(0, 2));
    save(other);
    assert_int_equal(report(), 0);
    assert_at("run.jobs", "absent");
    assert_at("run.missing_ranks", "");
}

static void launches_pair_up_over_nodes_whose_clocks_differ(void **state)
{
    (void)state;
    for (uint64_t launch = 0; launch < 2; launch++) {
        save(of_launch(launch, 0, "node-a.strata", 0));
        save(of_launch(launch, 1, "node-b.strata", 55));
    }
    assert_two_launches("2", "200");
}

static void a_node_that_missed_a_launch_joins_the_right_one(void **state)
{
    (void)state;
    save(of_launch(1, 0, "node-a.strata", 0));
    save(of_launch(0, 1, "node-b.strata", 1));
    save(of_launch(1, 1, "node-b.strata", 1));
    assert_two_launches("1", "200");
}

static void the_run_is_the_launched_world_with_the_worst_outcome(void **state)
{
    (void)state;
    actor_t child = actor_in(RECORD_SIGNALLED, SIGFPE, 0, 1);
    child.job = 8;
    child.record.spawned = 1;
    child.record.started_ns -= SECOND;
    save(child);
    save(actor(0, 2));
    save(actor(1, 2));
    assert_int_equal(report(), 1);
    assert_at("run.ranks", "2");
    assert_at("run.outcome", "crashed");
    assert_at("run.jobs.0.outcome", "finished");
    assert_at("run.jobs.1.spawned", "true");
    assert_at("findings.0.job", "2");
    assert_has(report_with(NULL), "Job 2 (spawned): app crashed");
}

static void programs_of_one_job_are_listed_and_absent_ranks_named(void **state)
{
    (void)state;
    actor_t other = actor(3, 6);
    other.record.program = "/nowhere/ocean";
    save(other);
    save(actor(0, 6));
    assert_int_equal(report(), 0);
    assert_at("run.outcome", "finished");
    assert_at("run.missing_ranks", "1-2,4-5");
    assert_at("run.programs.1", "{\"path\":\"/nowhere/ocean\",\"ranks\":\"3\"}");
    assert_at("findings.0.ranks", "1-2,4-5");
    assert_has(report_with(NULL), "app (rank 0), ocean (rank 3) finished");
}

static void processes_that_never_learnt_their_ranks_are_reported(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        actor_t who = actor_in(RECORD_STARTING, 0, 0, 0);
        who.record.rank = 0;
        save(who);
    }
    assert_int_equal(report(), 0);
    assert_at("run.outcome", "killed");
    assert_has(at("findings.0.message"), "2 processes left no final record");
    assert_has(at("findings.0.message"), "had not left MPI_Init");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_rank_seen_twice_starts_another_job),
        TEST(another_launcher_starts_another_job),
        TEST(two_launchers_of_different_ranks_at_one_time_are_one_job),
        TEST(launches_pair_up_over_nodes_whose_clocks_differ),
        TEST(a_node_that_missed_a_launch_joins_the_right_one),
        TEST(the_run_is_the_launched_world_with_the_worst_outcome),
        TEST(programs_of_one_job_are_listed_and_absent_ranks_named),
        TEST(processes_that_never_learnt_their_ranks_are_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
