/* The writers, on made-up findings and on a job that is too large to show whole. */
#include "tests/report/fixture.h"

#include "tool/report/writers/shell.h"

static void tell_of(actor_t *who, const char *kind, strata_blame_t blame, uint64_t offset)
{
    strata_record_t record = begin_payload();
    record_section_begin(&record, RECORD_SECTION_FINDING, 1, 1);
    strata_record_string(&record, kind);
    strata_record_number(&record, STRATA_ERROR);
    strata_record_number(&record, blame);
    strata_record_string(&record, "something is wrong");
    strata_record_string(&record, "MPI_Send");
    strata_record_location(&record, (strata_location_t){APPLICATION, offset});
    strata_record_number(&record, who->record.rank);
    record_section_end(&record);
    append_frame(who, RECORD_EVENT, &record);
}

static void every_kind_has_its_next_step(void **state)
{
    (void)state;
    static const struct {
        const char *kind, *step;
        bool by_library;
    } cases[] = {
        {"hang", "raise hang.after", false},
        {"hang", "--with verify", true},
        {"deadlock", "a partner that is reached", false},
        {"stall", "--with perf", false},
        {"crash", "printed last", false},
        {"crash", "--with verify", true},
        {"anomaly", "--baseline", false},
        {"corruption", "leave the buffer alone", false},
        {"corruption", "traces the bytes", true},
        {"broken-flow", "another version", true},
        {"wrong-result", "another version", true},
        {"type-mismatch", "make the datatype", false},
        {"buffer-overrun", "lower the count", false},
        {"buffer-race", "leave the buffer alone", false},
        {"collective-mismatch", "the same root", false},
        {"invalid-argument", "correct this call", false},
        {"leak", "free what this call makes", false},
        {"scaling", "overflows", false},
        {"incomplete", "run again", false},
        {"homemade", "documentation of the module", false},
    };
    for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
        empty_directory();
        actor_t who = actor(0, 1);
        tell_of(&who, cases[i].kind,
                cases[i].by_library ? STRATA_BLAME_LIBRARY : STRATA_BLAME_APPLICATION, 0x40);
        save(who);
        assert_has(report_with(NULL), cases[i].step);
        assert_has(fixture.out, "next: to see the line, build app with -g");
    }
}

static void no_cell_starts_a_formula_and_no_frame_ends_in_a_weight(void **state)
{
    (void)state;
    actor_t who = actor(0, 1);
    who.rows = (const row_t[]){{"=1+1", {0}, 0, 1, 0, 6000},
                               {"\t+A1", {0}, 0, 1, 0, 5000},
                               {"-2", {0}, 0, 1, 0, 4000},
                               {"\uff20x", {0}, 0, 1, 0, 3000},
                               {"a;\"@b", {0}, 0, 1, 0, 2000},
                               {"a-b 7", {0}, 0, 1, 0, 1000},
                               {0}};
    save(who);
    static const char *const cells[] = {",'=1+1,",    ",\"' +A1\",",     ",'-2,",
                                        ",'\uff20x,", ",\"a;'\"\"@b\",", ",\"a-b 7\","};
    for (size_t i = 0; i < sizeof(cells) / sizeof(*cells); i++)
        assert_has(report_with("--csv=-"), cells[i]);
    assert_has(report_with("--folded=-"), "?;a-b_7 1\n?;a:\"@b 2\n");
}

static size_t lines_on_screen(const char *rows, const char *columns)
{
    setenv("LINES", rows, 1);
    setenv("COLUMNS", columns, 1);
    size_t lines = 0, width = strtoul(columns, NULL, 10);
    for (const char *line = report_with(NULL); *line != '\0'; line = strchr(line, '\n') + 1)
        lines += 1 + (strcspn(line, "\n") - (*line != '\n')) / width;
    return lines;
}

static void a_path_is_never_taken_for_a_flag(void **state)
{
    (void)state;
    pool_t pool = {0};
    assert_string_equal(shell_path("-rf x", &pool), "./'-rf x'");
    assert_string_equal(shell_path("~/a", &pool), "'~/a'");
    pool_free(&pool);
}

static void a_large_irregular_job_fits_a_screen_and_a_small_document(void **state)
{
    (void)state;
    static const char *const kinds[] = {"leak", "buffer-race", "scaling", "anomaly", "stall"};
    const uint64_t size = 3000;
    for (uint64_t rank = 0; rank < size; rank++) {
        actor_t who = actor(rank, size);
        uint64_t site = random_below(40);
        who.flags = 0;
        who.mpi_ns = (rank * 7 % size) * (SECOND / 1000);
        who.rows = (const row_t[]){{"MPI_Send", {APPLICATION, site}, rank % 4, 1, 8, 1000}, {0}};
        tell_of(&who, kinds[site % 5], STRATA_BLAME_APPLICATION, site);
        save(who);
    }
    assert_in_range(lines_on_screen("40", "100"), 24, 39);
    assert_has(fixture.out, "and 35 more findings");
    assert_in_range(lines_on_screen("24", "80"), 10, 23);
    assert_has(fixture.out, "next:");

    assert_int_equal(report(), 1);
    assert_at("run.mpi_share.ranks.#", "1024");
    assert_at("run.mpi_share.unlisted", "1976");
    assert_at("run.mpi_share.ranks.0.rank", "0");
    assert_at("run.mpi_share.ranks.1023.rank", "2999");
    assert_at("run.phases.0.ranks", "absent");
    assert_at("run.phases.0.rank_count", "750");
    assert_at("run.calls.0.ranks", "0-2999");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_kind_has_its_next_step),
        TEST(no_cell_starts_a_formula_and_no_frame_ends_in_a_weight),
        cmocka_unit_test(a_path_is_never_taken_for_a_flag),
        TEST(a_large_irregular_job_fits_a_screen_and_a_small_document),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
