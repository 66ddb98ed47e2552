/* The profile's arithmetic, and its form in JSON and text. */
#include "tests/report/fixture.h"

static void rows_are_summed_over_threads_phases_and_ranks(void **state)
{
    (void)state;
    const row_t rows[][4] = {
        {{"MPI_Send", {APPLICATION, 16}, 0, 1, 8, SECOND},
         {"MPI_Send", {APPLICATION, 16}, 0, 2, 16, SECOND},
         {"MPI_Send", {APPLICATION, 16}, 4, 3, 0, 3 * SECOND}},
        {{"MPI_Barrier", {LIBC, 32}, 0, 1, 0, 2}, {"MPI_Send", {0, 0}, 0, 7, 0, 1}},
        {{"MPI_Send", {APPLICATION, 16}, 0, 4, 40, SECOND}},
    };
    for (uint64_t rank = 0; rank < 3; rank++) {
        actor_t who = actor(rank, 3);
        who.rows = rows[rank];
        who.mpi_ns = (5 - 2 * rank) * SECOND;
        save(who);
    }
    assert_int_equal(report(), 0);
    assert_at("profile.#", "3");
    assert_at("profile.0.stack", "default");
    assert_at("profile.0.layer", "absent");
    assert_at("profile.0.count", "10");
    assert_at("profile.0.bytes", "64");
    assert_at("profile.0.seconds", "6.0");
    assert_at("profile.0.ranks", "0,2");
    assert_at("profile.0.per_rank.count", "{\"mean\":5.0,\"min\":4,\"max\":6}");
    assert_at("profile.0.per_rank.seconds",
              "{\"mean\":3.0,\"min\":1.0,\"max\":5.0,\"min_rank\":2,\"max_rank\":0}");
    assert_at("profile.0.phases.0.count", "7");
    assert_at("profile.0.phases.1.phase", "4");
    assert_at("profile.0.phases.1.last_phase", "8");
    assert_at("profile.1.where", "absent");
    assert_at("profile.1.caller.object", "/nowhere/libc.so.6");
    assert_at("profile.2.where", "absent");
    assert_at("run.calls.0.count", "17");
    assert_at("run.phases.0.count", "15");
    assert_at("run.mpi_share.mean", "0.3");
    assert_at("run.mpi_share.min_rank", "2");
    assert_at("run.mpi_share.ranks.0.share", "0.5");
    assert_has(at("run.notes.0"), "no lines for /nowhere/app: it cannot be read");
    assert_has(report_with(NULL), "30.0% on average, from 10.0% (rank 2) to 50.0% (rank 0)");
    assert_has(fixture.out, "\n4-8 ");
}

static void write_three_instances(strata_record_t *record)
{
    static const char *const stacks[] = {"default", "default", "rows"};
    record_section_begin(record, RECORD_SECTION_CHAIN, 1, 0);
    for (size_t i = 0; i < 3; i++) {
        strata_record_string(record, "profile");
        strata_record_string(record, stacks[i]);
        strata_record_number(record, 1);
    }
    record_section_end(record);
    for (uint64_t layer = 1; layer <= 3; layer++)
        write_profile(record, 1, layer, 1, (row_t[2]){{"MPI_Send", {0}, 0, layer, 0, 1}});
}

static void instances_and_stacks_stay_apart(void **state)
{
    (void)state;
    for (uint64_t rank = 0; rank < 2; rank++) {
        actor_t who = actor(rank, 2);
        who.more_sections = write_three_instances;
        save(who);
    }
    assert_int_equal(report(), 0);
    assert_at("profile.#", "3");
    assert_at("profile.0.layer", "1");
    assert_at("profile.1.layer", "2");
    assert_at("profile.1.count", "4");
    assert_at("profile.2.stack", "rows");
    assert_at("profile.2.layer", "absent");
    assert_at("profile.2.count", "6");
}

/* The figures depend on the seed alone, and the placement on the generator's state. */
static void write_random_job(uint64_t seed, uint32_t size, uint32_t nodes)
{
    static const char *const calls[] = {"MPI_Send", "MPI_Recv", "MPI_Wait"};
    for (uint32_t i = 0, first = random_below(size); i < size; i++) {
        char file[32];
        snprintf(file, sizeof(file), "node-%u.strata", random_below(nodes));
        actor_t who = actor((first + i) % size, size);

        uint64_t placement = fixture.random;
        fixture.random = (seed * 1000 + who.record.rank) * 0x9e3779b97f4a7c15U;
        row_t rows[13] = {{0}};
        for (size_t k = 0; k < 12; k++) {
            rows[k].call = calls[random_below(3)];
            rows[k].where = (strata_location_t){APPLICATION, random_below(8)};
            rows[k].phase = random_below(5);
            rows[k].count = 1 + random_below(3);
            rows[k].ns = random_below(3);
        }
        who.mpi_ns = random_below(10) * SECOND;
        fixture.random = placement;

        who.file = file;
        who.rows = rows;
        save(who);
    }
}

static void the_report_does_not_depend_on_which_node_holds_a_rank(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 20; seed++) {
        json_t *reports[2];
        for (size_t i = 0; i < 2; i++) {
            empty_directory();
            write_random_job(seed, 24, i == 0 ? 1 : 7);
            assert_int_equal(report(), 0);
            json_object_del(json_object_get(fixture.json, "run"), "nodes");
            reports[i] = json_incref(fixture.json);
        }
        assert_string_not_equal(at("profile.#"), "0");
        assert_true(json_equal(reports[0], reports[1]));
        json_decref(reports[0]);
        json_decref(reports[1]);
    }
}

static size_t count_lines(const char *text)
{
    size_t lines = 0;
    for (; *text != '\0'; text++)
        lines += *text == '\n';
    return lines;
}

static void many_ranks_fit_one_screen_unless_all_is_asked_for(void **state)
{
    (void)state;
    write_random_job(1, 500, 10);
    assert_in_range(count_lines(report_with(NULL)), 15, 40);
    assert_has(fixture.out, "Call site (8 of 24)");
    assert_has(fixture.out, "--profile shows");
    assert_in_range(count_lines(report_with("--profile")), 24 + 3 + 5, 50);
    assert_in_range(count_lines(report_with("--all")), 500 + 24 * 5, 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(rows_are_summed_over_threads_phases_and_ranks),
        TEST(instances_and_stacks_stay_apart),
        TEST(the_report_does_not_depend_on_which_node_holds_a_rank),
        TEST(many_ranks_fit_one_screen_unless_all_is_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
