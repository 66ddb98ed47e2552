/* The pairing of call sites between builds, and the judgement of their figures. */
#include "tests/report/fixture.h"

#include "tool/report/methods/growth/pairing.h"

enum {
    MOST_SITES = 32
};

static place_t places[2 * MOST_SITES];
static size_t place_count;

/* Equal lines are one place, which is of the later build. */
static const place_t *place_at(uint32_t line, uint64_t build)
{
    size_t i = 0;
    while (i < place_count && places[i].line != line)
        i++;
    place_count += i == place_count;
    places[i] = (place_t){.function = "f", .file = "f.c", .line = line, .build = build};
    return &places[i];
}

/* "S10 R12x3": a send on line 10, and a receive on line 12 that is made three times. */
static map_t sites_of(const char *text, uint64_t build)
{
    static const char *const calls[] = {"MPI_Send", "MPI_Recv"};
    map_t sites = {0};
    for (char *end; *text != '\0'; text = end + (*end == ' ')) {
        tally_t *site = map_get(&sites, &text, sizeof(text), sizeof(*site), NULL);
        site->call = calls[*text == 'R'];
        site->place = place_at((uint32_t)strtoul(text + 1, &end, 10), build);
        site->measures[MEASURE_COUNT].sum = *end == 'x' ? strtoul(end + 1, &end, 10) : 1;
    }
    return sites;
}

/* "10>12 0>20": line 10 has become 12, and line 20 is new. */
static const char *paired(const char *before, const char *after, bool rebuilt)
{
    static char text[256];
    place_count = 0;
    map_t then = sites_of(before, 1), now = sites_of(after, 1 + rebuilt);
    size_t count, used = 0;
    pairing_t *pairs = pair_sites(&then, &now, &count);
    for (size_t i = 0; i < count; i++)
        used += (size_t)snprintf(text + used, sizeof(text) - used, "%s%u>%u", i > 0 ? " " : "",
                                 pairs[i].then != NULL ? pairs[i].then->place->line : 0,
                                 pairs[i].now != NULL ? pairs[i].now->place->line : 0);
    free(pairs);
    map_free(&then);
    map_free(&now);
    return text;
}

static void sites_follow_an_edit(void **state)
{
    (void)state;
    assert_string_equal(paired("S10 S11 S12", "S11 S12 S13", true), "10>11 11>12 12>13");
    assert_string_equal(paired("S10 R20", "S510 R520", true), "10>510 20>520");
    assert_string_equal(paired("R5 S10 S20", "R9 S14 S19 S24", true), "5>9 10>14 20>24 0>19");
    assert_string_equal(paired("S10x5 S12x7", "S11x7", true), "10>0 12>11");
    assert_string_equal(paired("S10", "R10", true), "10>0 0>10");
    assert_string_equal(paired("R5 R6 S10", "R5 R6 S300", true), "5>5 6>6 10>0 0>300");
}

static void within_one_build_another_line_is_another_site(void **state)
{
    (void)state;
    assert_string_equal(paired("S10 S11", "S11 S12", false), "10>0 11>11 0>12");
}

static void save_run(const char *folder, uint64_t ranks, uint64_t count, uint64_t ns)
{
    char file[PATH_MAX];
    mkdir(folder, 0700);
    snprintf(file, sizeof(file), "%s/node-a.strata", folder);
    for (uint64_t rank = 0; rank < ranks; rank++) {
        actor_t who = actor(rank, ranks);
        who.file = file;
        who.rows = (const row_t[]){{"MPI_Send", {APPLICATION, 0x40}, 0, count, 0, ns}, {0}};
        save(who);
    }
}

/* The verdict on a run of two ranks, against the baselines in the folders a and, if `two`, b. */
static const char *verdict(uint64_t count, uint64_t ns, bool two)
{
    remove("node-a.strata");
    save_run(".", 2, count, ns);
    char *arguments[] = {"report", ".", "--json", "--baseline=a", "--baseline=b", NULL};
    capture_t out = begin_capture(stdout);
    arguments[4] = two ? arguments[4] : NULL;
    assert_int_equal(report_command(4 + two, arguments), 0);
    end_capture(out, &fixture.out);
    json_decref(fixture.json);
    fixture.json = json_loads(fixture.out, 0, NULL);
    return strcmp(at("profile.0.change"), "grew") == 0 ? at("profile.0.grew")
                                                       : at("profile.0.change");
}

static void a_figure_grows_only_beyond_noise_and_all_baselines(void **state)
{
    (void)state;
    save_run("a", 2, 100, SECOND);
    save_run("b", 2, 100, 3 * SECOND);
    assert_string_equal(verdict(102, SECOND + SECOND / 10, false), "same");
    assert_string_equal(verdict(100, 2 * SECOND, false), "[\"seconds\"]");
    assert_string_equal(verdict(110, SECOND / 2, false), "[\"count\"]");
    assert_string_equal(verdict(100, SECOND / 2, false), "shrank");
    assert_string_equal(verdict(100, 3 * SECOND, true), "same");
    assert_at("profile.0.baseline.seconds", "4.0");

    remove("a/node-a.strata");
    save_run("a", 8, 100, 1000);
    assert_string_equal(verdict(100, 50000, false), "same");
    assert_string_equal(verdict(200, 1000, false), "[\"count\"]");
    assert_string_equal(verdict(100, 3 * SECOND, true), "same");
    assert_at("comparisons.0.baselines", "[\"b\"]");
    remove("a/node-a.strata");
    remove("b/node-a.strata");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sites_follow_an_edit),
        cmocka_unit_test(within_one_build_another_line_is_another_site),
        TEST(a_figure_grows_only_beyond_noise_and_all_baselines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
