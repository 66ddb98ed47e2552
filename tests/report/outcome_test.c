/* How the report judges the end of a job. */
#include "record/launch.h"
#include "tests/report/fixture.h"

#include <signal.h>
#include <sys/time.h>
#include <time.h>

static actor_t later(actor_t who, uint64_t seconds)
{
    who.record.saved_ns += seconds * SECOND;
    return who;
}

static actor_t faulting_in(uint64_t object, actor_t who)
{
    who.record.where_object = object;
    who.record.where_offset = 0x1234;
    return who;
}

static void a_finished_job_has_no_finding(void **state)
{
    (void)state;
    actor_t failing_late = actor(1, 3), without_exit = actor(2, 3);
    failing_late.record.code = 1;
    without_exit.record.state = RECORD_RUNNING;
    save(actor(0, 3));
    save(failing_late);
    save(without_exit);
    assert_int_equal(report(), 0);
    assert_at("format", "1");
    assert_at("run.outcome", "finished");
    assert_at("run.ranks", "3");
    assert_at("run.mpi", "Some MPI 1.0");
    assert_at("run.missing_ranks", "");
    assert_at("findings", "[]");
    assert_at("stacks", "[]");
    assert_at("profile", "[]");
}

static void the_first_rank_to_fail_is_the_only_finding(void **state)
{
    (void)state;
    save(later(actor_in(RECORD_ABORTED, 9, 0, 5), 2));
    save(later(actor_in(RECORD_SIGNALLED, SIGTERM, 1, 5), 3));
    save(later(faulting_in(APPLICATION, actor_in(RECORD_SIGNALLED, SIGSEGV, 2, 5)), 1));
    save(actor_in(RECORD_RUNNING, 0, 3, 5));
    save(later(actor_in(RECORD_EXITED, 1, 4, 5), 2));
    assert_int_equal(report(), 1);
    assert_at("run.outcome", "crashed");
    assert_at("findings.#", "1");
    assert_at("findings.0.kind", "crash");
    assert_at("findings.0.severity", "error");
    assert_at("findings.0.ranks", "2");
    assert_at("findings.0.signal", "SIGSEGV");
    assert_at("findings.0.where", "{\"object\":\"/nowhere/app\",\"offset\":4660}");
    assert_has(report_with(NULL), "error: crash: rank 2 crashed with SIGSEGV");
    assert_has(fixture.out, "last 2 seconds of rank 3 are lost");
    assert_int_equal(fixture.status, 1);
}

static void a_fault_in_libc_has_no_where(void **state)
{
    (void)state;
    save(faulting_in(LIBC, actor_in(RECORD_SIGNALLED, SIGABRT, 0, 1)));
    assert_int_equal(report(), 1);
    assert_at("findings.0.where", "absent");
    assert_at("findings.0.blame", "unknown");
    assert_has(at("findings.0.message"), "libc.so.6");
}

static void an_abort_keeps_its_negative_code(void **state)
{
    (void)state;
    save(actor_in(RECORD_ABORTED, (uint64_t)-3, 0, 1));
    assert_int_equal(report(), 1);
    assert_at("findings.0.code", "-3");
    assert_has(at("findings.0.message"), "MPI_Abort with code -3");
}

static void a_bad_exit_is_the_cause_when_others_were_killed(void **state)
{
    (void)state;
    save(later(actor_in(RECORD_SIGNALLED, SIGTERM, 0, 2), 1));
    save(actor_in(RECORD_EXITED, 4, 1, 2));
    assert_int_equal(report(), 1);
    assert_at("findings.#", "1");
    assert_at("findings.0.ranks", "1");
    assert_at("findings.0.code", "4");
}

static void an_exit_on_sigterm_is_no_crash(void **state)
{
    (void)state;
    save(actor_in(RECORD_SIGNALLED, SIGTERM, 0, 2));
    save(later(actor_in(RECORD_EXITED, 4, 1, 2), 1));
    assert_int_equal(report(), 0);
    assert_at("run.outcome", "killed");
}

static void skipping_finalize_is_only_a_warning(void **state)
{
    (void)state;
    save(actor_in(RECORD_EXITED, 0, 0, 2));
    save(actor_in(RECORD_EXITED, 0, 1, 2));
    assert_int_equal(report(), 0);
    assert_at("run.outcome", "finished");
    assert_at("findings.0.severity", "warning");
    assert_at("findings.0.message", "ranks 0-1 exited without calling MPI_Finalize");
}

static void a_killed_job_says_what_is_lost(void **state)
{
    (void)state;
    actor_t alerted = actor_in(RECORD_RUNNING, 0, 2, 3);
    alerted.record.alerted = 1;
    save(actor_in(RECORD_SIGNALLED, SIGTERM, 0, 3));
    save(actor_in(RECORD_RUNNING, 0, 1, 3));
    save(alerted);
    assert_int_equal(report(), 0);
    assert_at("run.outcome", "killed");
    assert_at("run.fates", "{\"terminated\":\"0,2\",\"vanished\":\"1\"}");
    assert_at("run.missing_ranks", "1");
    assert_at("findings.#", "2");
    assert_at("findings.0.kind", "crash");
    assert_at("findings.0.ranks", "1");
    assert_has(at("findings.0.message"), "rank 1 is missing, and the suspect");
    assert_at("findings.1.kind", "incomplete");
    assert_has(at("findings.1.message"), "rank 1 left no final record");
    assert_has(at("findings.1.message"), "last 2 seconds");
}

static void a_process_of_this_node_lives_only_if_it_is_the_same(void **state)
{
    (void)state;
    actor_t self = actor_in(RECORD_RUNNING, 0, 0, 1);
    self.record.node = launch_node();
    self.record.pid = (uint64_t)getpid();
    self.record.start_ticks = launch_start_ticks(getpid());
    save_as(&self, RECORD_SLOT);
    assert_int_equal(report(), 0);
    assert_at("run.outcome", "running");
    assert_at("findings", "[]");
    assert_true(report_run_is_live("."));

    self.record.start_ticks--; /* its ID has been reused */
    save_as(&self, RECORD_SLOT);
    assert_int_equal(report(), 0);
    assert_at("run.outcome", "killed");
    assert_false(report_run_is_live("."));
}

static void another_node_lives_while_either_clock_says_so(void **state)
{
    (void)state;
    actor_t slow_clock = actor_in(RECORD_RUNNING, 0, 0, 2);
    actor_t silent = actor_in(RECORD_RUNNING, 0, 1, 2);
    slow_clock.record.saved_ns = (uint64_t)(time(NULL) - 3600) * SECOND;
    silent.record.saved_ns = slow_clock.record.saved_ns - 600 * SECOND;
    save(silent);
    save_as(&slow_clock, RECORD_SLOT);
    assert_int_equal(report(), 0);
    assert_at("run.outcome", "running");
    assert_at("run.fates", "{\"running\":\"0\",\"vanished\":\"1\"}");

    const struct timeval long_ago[2] = {{.tv_sec = 1000}, {.tv_sec = 1000}};
    assert_int_equal(utimes(slow_clock.file, long_ago), 0);
    assert_false(report_run_is_live("."));

    slow_clock.record.saved_ns = (uint64_t)time(NULL) * SECOND;
    save_as(&slow_clock, RECORD_SLOT);
    assert_int_equal(utimes(slow_clock.file, long_ago), 0);
    assert_true(report_run_is_live("."));
}

static void equal_findings_merge_and_errors_precede_the_crash(void **state)
{
    (void)state;
    for (uint64_t rank = 0; rank < 3; rank++) {
        actor_t who = actor_in(RECORD_FAILED, 0, rank, 3);
        who.file = rank == 0 ? "node-a.strata" : "node-b.strata";
        tell(&who, STRATA_WARNING, "odd");
        if (rank != 1) {
            tell(&who, STRATA_ERROR, "the count is -1");
            tell(&who, STRATA_ERROR, "the count is -1");
        }
        save(who);
    }
    assert_int_equal(report(), 1);
    assert_at("findings.#", "3");
    assert_at("findings.0.message", "the count is -1");
    assert_at("findings.0.ranks", "0,2");
    assert_at("findings.0.count", "4");
    assert_at("findings.0.call", "MPI_Send");
    assert_at("findings.1.kind", "crash");
    assert_at("findings.2.ranks", "0-2");
}

static void after_a_run_the_report_names_the_directory_and_the_status(void **state)
{
    (void)state;
    save(actor(0, 1));
    capture_t err = begin_capture(stderr);
    report_after_run(fixture.directory, 3 << 8, false, FAIL_NEVER);
    end_capture(err, &fixture.err);
    assert_has(fixture.err, "app finished in 10.0 s");
    assert_has(fixture.err, "exited with status 3");
    assert_has(fixture.err, fixture.directory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_finished_job_has_no_finding),
        TEST(the_first_rank_to_fail_is_the_only_finding),
        TEST(a_fault_in_libc_has_no_where),
        TEST(an_abort_keeps_its_negative_code),
        TEST(a_bad_exit_is_the_cause_when_others_were_killed),
        TEST(an_exit_on_sigterm_is_no_crash),
        TEST(skipping_finalize_is_only_a_warning),
        TEST(a_killed_job_says_what_is_lost),
        TEST(a_process_of_this_node_lives_only_if_it_is_the_same),
        TEST(another_node_lives_while_either_clock_says_so),
        TEST(equal_findings_merge_and_errors_precede_the_crash),
        TEST(after_a_run_the_report_names_the_directory_and_the_status),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
