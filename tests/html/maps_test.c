/* The heat map and the matrix of made-up jobs, as the page's data has them. */
#include "tests/report/fixture.h"

#include "tool/report/methods/maps/maps.h"

enum {
    MILLION = 1 << 20,
    CULPRIT = 700001,
    MS = 1000000,
};

static struct {
    const uint64_t *numbers;
    size_t count;
} head;

static void write_head(strata_record_t *record)
{
    record_section_begin(record, "profile", 2, 1);
    for (size_t i = 0; i < head.count; i++)
        strata_record_number(record, head.numbers[i]);
    record_section_end(record);
}

static void save_head(actor_t who, const uint64_t *numbers, size_t count)
{
    head.numbers = numbers;
    head.count = count;
    who.more_sections = write_head;
    save(who);
}

#define SAVE_HEAD(who, ...)                                                                        \
    save_head(who, (const uint64_t[]){__VA_ARGS__},                                                \
              sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

/* Makes the page, and takes its data for at(). */
static void read_page(void)
{
    const char *data = strstr(report_with("--html=-"), "id=\"data\">");
    assert_non_null(data);
    json_decref(fixture.json);
    fixture.json = json_loads(strchr(data, '\n'), JSON_DISABLE_EOF_CHECK, NULL);
    assert_non_null(fixture.json);
}

/* Every thousandth rank of a million has a record. Each sends to the next. */
static void a_bin_shows_its_slowest_rank_and_the_page_stays_small(void **state)
{
    (void)state;
    for (uint64_t rank = 1; rank < MILLION; rank += 1000) {
        actor_t who = actor(rank, MILLION);
        who.file = rank % 3 == 0 ? "node-a.strata" : "node-b.strata";
        who.record.node = rank % 3 == 0;
        uint64_t inside = rank == CULPRIT ? MS : SECOND - MS, bytes = rank == CULPRIT ? 900 : 8;
        SAVE_HEAD(who, 2, 0, inside, 1, SECOND, inside, 3, 1, bytes, 0);
    }
    read_page();
    assert_at("jobs.0.heat.width", "8192");
    assert_at("jobs.0.heat.rows.0.#", "128");
    assert_at("jobs.0.heat.rows.0.84.0", "1000000.0");
    assert_at("jobs.0.heat.rows.0.85.0", "999000000.0");
    assert_at("jobs.0.heat.rows.0.85.2", "3681"); /* 85 * 8192 + 3681 */
    assert_at("jobs.0.heat.rows.1.85.0", "9e9");
    assert_at("jobs.0.matrix.cells.0", "[0,0,9,72]");
    assert_at("jobs.0.matrix.pairs.0", "[700001,700002,1,900]");
    assert_at("jobs.0.matrix.pairs.1", "[1,2,1,8]");
    assert_in_range(strlen(fixture.out), 1, 100000);
}

static void threads_add_up_and_peers_outside_the_world_are_dropped(void **state)
{
    (void)state;
    SAVE_HEAD(actor(1, 3), 1, 0, 0, 0, /* +1 */ 3, 1, 10, /* -1 */ 2, 1, 15, /* +1 */ 3, 2, 20,
              /* -2 */ 4, 1, 99, /* +2 */ 5, 1, 99, UINT64_MAX, 1, 99, 0);
    read_page();
    assert_at("jobs.0.matrix.cells", "[[1,0,1,15],[1,2,3,30]]");
    assert_at("jobs.0.matrix.pairs", "[[1,2,3,30],[1,0,1,15]]");
    assert_at("jobs.0.heat.rows", "[[null,[1e10,0.0],null]]");
}

static void a_head_that_is_cut_short_is_named_and_not_drawn(void **state)
{
    (void)state;
    SAVE_HEAD(actor(0, 2), 1, 0, 0, UINT64_MAX, 5, 5);
    SAVE_HEAD(actor(1, 2), 1, 0, 0, 0, 2, 1, 15);
    read_page();
    assert_has(at("findings.0.message"), "ranks 0-1 hold a profile that is cut short");
    assert_at("jobs.0.matrix", "absent");
    assert_at("jobs.0.heat", "absent");
}

/* The ranks are those that leave the remainder `part` by 3. */
static maps_t random_part(uint32_t part)
{
    maps_t maps = {0};
    uint32_t size = 100U << random_below(4);
    maps_fit(&maps, size);
    for (uint32_t rank = part; rank < size; rank += 3) {
        rank_bin_t *bin = maps_bin(&maps, rank >> maps.shift);
        rank_pair_t pair = {rank, random_below(size), {1, random_below(50)}};
        traffic_add(&bin->sent[pair.receiver >> maps.shift], pair.sent);
        maps_offer(&maps, &pair);
        spread_add(&maps_heat(bin, random_below(5))->outside, random_below(4), rank);
    }
    return maps;
}

/* The sum passes through an archive after each part. */
static archive_t merged(const maps_t *parts, const int *order)
{
    archive_t bytes = {0};
    for (size_t i = 0; i < 3; i++) {
        maps_t sum = {0};
        archive_t reading = archive_to_read(NULL, bytes.bytes, bytes.size);
        if (i > 0)
            maps_archive(&reading, &sum);
        assert_false(archive_failed(&reading));
        maps_merge(&sum, &parts[order[i]]);
        archive_free(&reading);
        archive_free(&bytes);
        bytes = archive_to_write(NULL);
        maps_archive(&bytes, &sum);
        maps_free(&sum);
    }
    return bytes;
}

static void merges_agree_in_any_order_even_with_bins_of_other_widths(void **state)
{
    (void)state;
    for (int round = 0; round < 20; round++) {
        maps_t parts[] = {random_part(0), random_part(1), random_part(2)};
        archive_t one = merged(parts, (int[]){0, 1, 2}), other = merged(parts, (int[]){2, 0, 1});
        assert_true(one.size > 5000);
        assert_int_equal(one.size, other.size);
        assert_memory_equal(one.bytes, other.bytes, one.size);
        archive_free(&one);
        archive_free(&other);
        for (size_t i = 0; i < 3; i++)
            maps_free(&parts[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_bin_shows_its_slowest_rank_and_the_page_stays_small),
        TEST(threads_add_up_and_peers_outside_the_world_are_dropped),
        TEST(a_head_that_is_cut_short_is_named_and_not_drawn),
        TEST(merges_agree_in_any_order_even_with_bins_of_other_widths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
