/* The method `stacks`, on made-up records. */
#include "tests/report/fixture.h"

#include <signal.h>
#include <strata/stack_samples.h>

static uint64_t leaf;

/* Two samples of a main thread: _start, main, and a third frame that moves. */
static void write_stacks(strata_record_t *record)
{
    record_section_begin(record, "stacks", STRATA_SAMPLES_VERSION, 1);
    strata_record_number(record, 0);
    strata_record_number(record, 2);
    for (uint64_t sample = 0; sample < 2; sample++) {
        const uint64_t head[] = {
            0, 1, STRATA_THREAD_MAIN | STRATA_THREAD_WHOLE | STRATA_THREAD_ASLEEP, 0, 0, 0, 3};
        const uint64_t offsets[] = {0x10, 0x20, leaf + sample};
        for (size_t i = 0; i < sizeof(head) / sizeof(*head); i++)
            strata_record_number(record, head[i]);
        for (size_t i = 0; i < 3; i++) {
            strata_record_number(record, STRATA_FRAME_PROGRAM);
            strata_record_location(record, (strata_location_t){APPLICATION, offsets[i]});
        }
        strata_record_string(record, "");
        strata_record_number(record, 0);
    }
    strata_record_common(record);
    const uint64_t threads[] = {1, 77, 1, 1, 77, 1};
    for (size_t i = 0; i < sizeof(threads) / sizeof(*threads); i++)
        strata_record_number(record, threads[i]);
    record_section_end(record);
}

static void save_sampled(uint64_t rank, uint64_t size, void (*section)(strata_record_t *))
{
    actor_t who = actor_in(RECORD_SIGNALLED, SIGTERM, rank, size);
    who.file = rank % 2 == 0 ? "node-even-0.strata" : "node-odd-1.strata";
    who.record.node += rank % 2;
    who.more_sections = section;
    save(who);
}

static void equal_stacks_of_all_nodes_are_one(void **state)
{
    (void)state;
    for (uint64_t rank = 0; rank < 8; rank++) {
        leaf = rank == 3 ? 0x200 : 0x100;
        save_sampled(rank, 8, write_stacks);
    }
    report();
    assert_at("stacks.#", "2");
    assert_at("stacks.0.ranks", "3");
    assert_at("stacks.1.ranks", "0-2,4-7");
    assert_at("stacks.1.threads", "7");
    assert_at("stacks.1.frames.#", "2");
    assert_at("stacks.1.frames.1.offset", "257");
    assert_at("stacks_over_time.#", "4");
    assert_at("stack_classes", "[{\"ranks\":\"3\",\"representative\":3},"
                               "{\"ranks\":\"0-2,4-7\",\"representative\":0}]");
    assert_has(report_with(NULL), "0-7      app+0x20\n"
                                  "3          |- app+0x201\n"
                                  "0-2,4-7    `- app+0x101\n");
}

static void a_wide_tree_keeps_to_a_screen_and_to_the_majority(void **state)
{
    (void)state;
    for (uint64_t rank = 0; rank < 200; rank++) {
        leaf = rank < 100 ? 0x1000 + 16 * rank : 0x100;
        save_sampled(rank, 200, write_stacks);
    }
    size_t lines = 0;
    for (const char *text = report_with(NULL); *text != '\0'; text++)
        lines += *text == '\n';
    assert_in_range(lines, 20, 39);
    assert_has(fixture.out, "100-199    `- app+0x101");
    assert_has(fixture.out, "and 88 more stacks");
    assert_has(fixture.out, "101 classes");
    assert_has(report_with("--all"), "app+0x1631");
}

static void write_damaged(strata_record_t *record)
{
    size_t start = record->used + strlen("stacks") + 7;
    write_stacks(record);
    for (uint32_t changes = 1 + random_below(4); changes > 0; changes--)
        record->bytes[start + random_below(record->used - start)] =
            (unsigned char)random_below(random_below(2) != 0 ? 10 : 256);
}

static void nonsense_is_reported_and_does_no_harm(void **state)
{
    (void)state;
    for (uint64_t rank = 0; rank < 3000; rank++)
        save_sampled(rank, 3000, write_damaged);
    assert_int_equal(report(), 0);
    assert_has(fixture.out, "have stacks that cannot be read");
    assert_has(report_with("--all"), "Stacks over time");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(equal_stacks_of_all_nodes_are_one),
                                       TEST(a_wide_tree_keeps_to_a_screen_and_to_the_majority),
                                       TEST(nonsense_is_reported_and_does_no_harm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
