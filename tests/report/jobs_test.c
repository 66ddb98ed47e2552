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

static void save_of_run(actor_t who, uint64_t run, uint64_t job)
{
    who.record.run = run;
    who.job = job;
    save(who);
}

static void a_file_of_another_run_is_named_and_left_out(void **state)
{
    (void)state;
    /* Even if its launcher gave it the same ID, and it has the very rank that is missing. */
    for (uint64_t job = 7; job <= 8; job++) {
        empty_directory();
        actor_t stray = actor_in(RECORD_SIGNALLED, SIGSEGV, 2, 3);
        stray.file = "node-0.strata";
        stray.record.started_ns += SECOND;
        save_of_run(stray, 2, job);
        for (uint64_t rank = 0; rank < 2; rank++) {
            actor_t who = actor(rank, 3);
            who.file = rank == 0 ? "node-a.strata" : "node-b.strata";
            save_of_run(who, 1, 7);
        }
        assert_int_equal(report(), 0);
        assert_at("run.outcome", "finished");
        assert_at("run.jobs", "absent");
        assert_at("findings.#", "1");
        assert_at("findings.0.kind", "incomplete");
        assert_at("findings.0.ranks", "2");
        assert_has(at("findings.0.message"), "node-0.strata holds records of another run");
    }
    append_bytes(".run", "0000000000000002\n", 17);
    assert_int_equal(report(), 1);
    assert_at("run.missing_ranks", "0-1");
    assert_int_equal(remove(".run"), 0);
}

static void a_new_node_with_a_disk_of_its_own_joins_a_later_launch(void **state)
{
    (void)state;
    actor_t first = of_launch(0, 0, "node-a.strata", 0);
    first.record.size = 1;
    save_of_run(first, 7, 7);
    save_of_run(of_launch(1, 0, "node-a.strata", 0), 7, 8);
    save_of_run(of_launch(1, 1, "node-b.strata", 0), 8, 8);
    assert_two_launches("1", "200");
    assert_at("findings", "[]");
}

/* Three launches of one ID on three of four nodes each, under every naming of the files. */
static void pairing_does_not_depend_on_the_order_of_the_files(void **state)
{
    (void)state;
    static const char *const names[] = {"node-a.strata", "node-b.strata", "node-c.strata",
                                        "node-d.strata"};
    static const row_t rows[][2] = {{{"MPI_Send", {APPLICATION, 1}, 0, 1, 0, 1}},
                                    {{"MPI_Send", {APPLICATION, 1}, 0, 10, 0, 1}},
                                    {{"MPI_Send", {APPLICATION, 1}, 0, 100, 0, 1}}};
    for (unsigned order = 0; order < 256; order++) {
        unsigned used = 0;
        for (unsigned node = 0; node < 4; node++)
            used |= 1U << (order >> 2 * node & 3);
        if (used != 15)
            continue;
        empty_directory();
        for (uint64_t launch = 0; launch < 3; launch++) {
            for (uint64_t node = 0, rank = 0; node < 4; node++) {
                if (node == launch)
                    continue;
                actor_t who = actor(rank++, 3);
                who.file = names[order >> 2 * node & 3];
                who.rows = rows[launch];
                who.record.launcher = launch + 1;
                who.record.started_ns += (launch * 60 + node) * SECOND;
                who.record.saved_ns += (launch * 60 + node) * SECOND;
                save(who);
            }
        }
        assert_int_equal(report(), 0);
        assert_at("findings", "[]");
        assert_at("profile.0.count", "3");
        assert_at("profile.1.count", "30");
        assert_at("profile.2.count", "300");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_rank_seen_twice_starts_another_job),
        TEST(another_launcher_starts_another_job),
        TEST(two_launchers_of_different_ranks_at_one_time_are_one_job),
        TEST(launches_pair_up_over_nodes_whose_clocks_differ),
        TEST(a_node_that_missed_a_launch_joins_the_right_one),
        TEST(pairing_does_not_depend_on_the_order_of_the_files),
        TEST(a_file_of_another_run_is_named_and_left_out),
        TEST(a_new_node_with_a_disk_of_its_own_joins_a_later_launch),
        TEST(the_run_is_the_launched_world_with_the_worst_outcome),
        TEST(programs_of_one_job_are_listed_and_absent_ranks_named),
        TEST(processes_that_never_learnt_their_ranks_are_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
