/* Records that ranks have in common: the report is the same with them, and says when one is lost.
 */
#include "record/packer.h"
#include "record/waits.h"
#include "tests/report/fixture.h"
#include "tool/report/methods/stacks/spot.h"

#include <signal.h>
#include <strata/stack_samples.h>

#define FILE_A "node-a.strata"
#define FILE_B "node-b.strata"

enum {
    RANKS = 8,
    ODD_RANK = 2,
    DEPTH = 8,
    PAGE = 4096,
};

/* The common records of the file that is being written. */
static struct {
    const char *file;
    uint64_t keys[8];
    off_t offsets[8];
    size_t count;
} written;

static uint64_t rank_at_hand;

static bool share(void *context, uint64_t key, const unsigned char *bytes, size_t size)
{
    (void)context;
    for (size_t i = 0; i < written.count; i++)
        if (written.keys[i] == key)
            return true;
    unsigned char frame[RECORD_HEADER_SIZE + PAYLOAD_CAPACITY];
    written.keys[written.count] = key;
    written.offsets[written.count++] = size_of(written.file);
    append_bytes(written.file, frame,
                 record_pack_common(frame, 7, key, bytes, size, &(record_codec_t){crc32, NULL}));
    return true;
}

static void write_numbers(strata_record_t *record, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        strata_record_number(record, numbers[i]);
}

#define WRITE(record, ...)                                                                         \
    write_numbers(record, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / 8)

/* All ranks loop over one barrier. The odd one is a round behind, and has another stack. */
static void write_sections(strata_record_t *record)
{
    bool odd = rank_at_hand == ODD_RANK;
    record_section_begin(record, "paths", 1, 1);
    WRITE(record, 0, 1, 1, APPLICATION, 0x40, 1, 0);
    strata_record_string(record, "MPI_Barrier");
    WRITE(record, 2, 1, 2, 0, 1, 1, 1);
    strata_record_common(record);
    WRITE(record, 1, !odd, 1, 1, 9, 2, odd ? 8 : 9, 0, 0);
    record_section_end(record);

    record_section_begin(record, "stacks", STRATA_SAMPLES_VERSION, 2);
    WRITE(record, 0, 1, 0, 1, STRATA_THREAD_MAIN | STRATA_THREAD_ASLEEP, 0, 0, 0, DEPTH);
    for (uint64_t i = 1; i <= DEPTH; i++)
        WRITE(record, STRATA_FRAME_PROGRAM, APPLICATION, 16 * i + (odd && i == DEPTH));
    WRITE(record, 0, 0);
    strata_record_common(record);
    WRITE(record, 1, 1000 + rank_at_hand, 1);
    record_section_end(record);
}

static void write_shared_sections(strata_record_t *record)
{
    record->share = share;
    write_sections(record);
}

/* Ranks 4 to 7 come first, so `written` is left describing FILE_A. */
static void save_job(bool shared)
{
    empty_directory();
    for (uint64_t i = 0; i < RANKS; i++) {
        rank_at_hand = (i + RANKS / 2) % RANKS;
        actor_t who = actor_in(RECORD_SIGNALLED, SIGTERM, rank_at_hand, RANKS);
        written.file = who.file = rank_at_hand < RANKS / 2 ? FILE_A : FILE_B;
        written.count *= i % (RANKS / 2) != 0;
        who.record.node += rank_at_hand < RANKS / 2;
        who.more_sections = shared ? write_shared_sections : write_sections;
        save(who);
    }
}

static void the_report_is_the_same_with_common_records(void **state)
{
    (void)state;
    save_job(false);
    char *whole = strdup(report_with("--json"));
    save_job(true);
    assert_int_equal(written.count, 3);
    report();
    assert_string_equal(fixture.out, whole);
    free(whole);
    assert_lacks(fixture.out, "the records of");
    assert_at("stacks.0.ranks", "2");
    assert_at("stacks.1.ranks", "0-1,3-7");
    assert_at("stacks.1.threads", "7");
    assert_at("progress.0.ranks", "2");
}

static void a_damaged_record_costs_its_section_on_the_ranks_that_share_it(void **state)
{
    (void)state;
    save_job(true);
    for (off_t i = written.offsets[1]; i < written.offsets[1] + RECORD_HEADER_SIZE + 24; i++) {
        flip_byte(FILE_A, i, 4);
        report();
        assert_has(fixture.out, FILE_A " is damaged");
        assert_has(fixture.out, "the records of ranks 0-1,3 lack data");
        assert_at("run.missing_ranks", "");
        assert_at("stacks.0.ranks", "2");
        assert_at("stacks.1.ranks", "4-7");
        assert_at("progress.0.ranks", "2");
        flip_byte(FILE_A, i, 4);
    }
}

static void a_second_copy_stands_in_for_a_damaged_record(void **state)
{
    (void)state;
    save_job(true);
    flip_byte(FILE_A, written.offsets[1] + RECORD_HEADER_SIZE, 1);
    written.count = 0;
    strata_record_t record = begin_payload();
    write_shared_sections(&record);
    report();
    assert_has(fixture.out, FILE_A " is damaged");
    assert_lacks(fixture.out, "lack data");
    assert_at("stacks.1.ranks", "0-1,3-7");
}

static void write_header(uint64_t key, uint32_t payload)
{
    unsigned char frame[RECORD_HEADER_SIZE + 8] = {0};
    record_header_t header = {RECORD_COMMON, RECORD_ZLIB, 7, key, 0, 8, 8, payload};
    append_bytes(FILE_A, frame, record_frame_seal(frame, &header, crc32));
}

static bool share_as_claim(void *payload, uint64_t key, const unsigned char *bytes, size_t size)
{
    (void)bytes;
    (void)size;
    write_header(key, *(const uint32_t *)payload);
    return true;
}

static uint32_t claim;

static void write_claims(strata_record_t *record)
{
    record->share = share_as_claim;
    record->share_context = &claim;
    write_sections(record);
}

static void a_record_that_claims_too_much_is_refused(void **state)
{
    (void)state;
    const uint32_t claims[] = {RECORD_COMMON_LIMIT, RECORD_COMMON_LIMIT + 1, UINT32_MAX};
    const char *const words[] = {"stacks that cannot be read", FILE_A " is damaged",
                                 "above the limit"};
    for (size_t i = 0; i < 3; i++) {
        empty_directory();
        claim = claims[i];
        actor_t who = actor_in(RECORD_SIGNALLED, SIGTERM, 0, 1);
        who.more_sections = write_claims;
        save(who);
        report();
        assert_has(fixture.out, words[i]);
        assert_at("run.missing_ranks", "");
    }
}

static uint64_t id_shift;

/* The two threads of ranks 0 and 1 have each other's numbers. */
static void write_two_threads(strata_record_t *record)
{
    record->share = share;
    record_section_begin(record, "stacks", STRATA_SAMPLES_VERSION, 1);
    WRITE(record, 0, 1, 0);
    for (uint64_t place = 1; place <= 2; place++) {
        WRITE(record, place, place == 1 ? STRATA_THREAD_MAIN : 0, 0, 0, 0, 2);
        WRITE(record, STRATA_FRAME_PROGRAM, APPLICATION, 0x10);
        WRITE(record, STRATA_FRAME_PROGRAM, APPLICATION, 0x28 * place, 0);
    }
    WRITE(record, 0);
    strata_record_common(record);
    WRITE(record, 2, 100 + id_shift, 101 - id_shift, 1);
    record_section_end(record);
}

static void ranks_that_share_stacks_keep_their_own_threads(void **state)
{
    (void)state;
    written.file = FILE_A;
    written.count = 0;
    for (id_shift = 0; id_shift < 2; id_shift++) {
        actor_t who = actor_in(RECORD_RUNNING, 0, id_shift, 2);
        who.more_sections = write_two_threads;
        save(who);
    }
    assert_int_equal(written.count, 1);

    pool_t pool = {0};
    symbols_t *symbols = symbols_create(&pool, NULL, 0);
    node_file_t file = node_file_read(FILE_A);
    for (size_t rank = 0; rank < 2; rank++) {
        process_t process;
        spot_t spot;
        const trail_t *trail = map_at(&file.trails, rank);
        assert_true(process_open(&process, &trail->snapshots[0], symbols, &pool));
        assert_true(stacks_spot(&process, 100, &spot));
        assert_int_equal(spot.where->offset, rank == 0 ? 0x28 : 0x50);
        process_close(&process);
    }
    node_file_free(&file);
    symbols_free(symbols);
    pool_free(&pool);
}

static void write_ended(strata_record_t *record)
{
    record_section_begin(record, "hang", WAITS_VERSION, 1);
    WRITE(record, WAITS_ENDED, 1000, 0, 0, 0, 0, 0, 0, 0);
    record_section_end(record);
}

/* The process's next frame stops `length` bytes in, at `end`. A frame of no known kind pads. */
static void save_cut(actor_t *who, record_kind_t kind, off_t length, off_t end)
{
    static unsigned char padding[2 * PAGE];
    save_as(who, RECORD_SNAPSHOT);
    record_header_t header = {
        .kind = 200, .body = (uint32_t)(end - length - size_of(FILE_A) - RECORD_HEADER_SIZE)};
    append_bytes(FILE_A, padding, record_frame_seal(padding, &header, crc32));
    save_as(who, kind);
    assert_int_equal(truncate(FILE_A, end), 0);
}

static bool is_blamed(void)
{
    report();
    return strstr(fixture.out, FILE_A " is ") != NULL;
}

static void a_write_that_the_end_of_the_job_interrupts_is_no_damage(void **state)
{
    (void)state;
    const record_kind_t kinds[] = {RECORD_SNAPSHOT, RECORD_SLOT, RECORD_COMMON};
    const off_t lengths[] = {2, 20, RECORD_HEADER_SIZE, 100};
    for (size_t i = 0; i < 24; i++) {
        empty_directory();
        actor_t who = i % 2 == 0 ? actor_in(RECORD_SIGNALLED, SIGTERM, 0, 2)
                                 : actor_in(RECORD_RUNNING, 0, 0, 2);
        who.more_sections = i % 2 == 0 ? NULL : write_ended;
        save_cut(&who, kinds[i / 8], lengths[i / 2 % 4], PAGE);
        assert_false(is_blamed());
        save(actor_in(RECORD_RUNNING, 0, 1, 2));
        assert_false(is_blamed());
    }
}

static void other_cuts_are_damage(void **state)
{
    (void)state;
    const actor_t ended = actor_in(RECORD_SIGNALLED, SIGTERM, 0, 2);
    actor_t who = ended;
    save_cut(&who, RECORD_SNAPSHOT, 100, PAGE + 1);
    assert_true(is_blamed());

    empty_directory(); /* a finding may be lost */
    save_cut(&who, RECORD_EVENT, 100, PAGE);
    assert_true(is_blamed());

    empty_directory(); /* nothing says that the job was ended: a copy of the file may have been */
    who = actor_in(RECORD_RUNNING, 0, 0, 2);
    save_cut(&who, RECORD_SNAPSHOT, 100, PAGE);
    assert_true(is_blamed());

    empty_directory(); /* it lived to write its exit */
    save(ended);
    who = actor(1, 2);
    save_cut(&who, RECORD_SNAPSHOT, 100, PAGE);
    save(who);
    assert_true(is_blamed());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_report_is_the_same_with_common_records),
        TEST(a_damaged_record_costs_its_section_on_the_ranks_that_share_it),
        TEST(a_second_copy_stands_in_for_a_damaged_record),
        TEST(a_record_that_claims_too_much_is_refused),
        TEST(ranks_that_share_stacks_keep_their_own_threads),
        TEST(a_write_that_the_end_of_the_job_interrupts_is_no_damage),
        TEST(other_cuts_are_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
