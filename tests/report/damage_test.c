/* The report uses all that is sound in damaged files, and says what is not. */
#include "record/launch.h"
#include "tests/report/fixture.h"

#include <signal.h>

#define FILE_A "node-a.strata"
#define FILE_B "node-b.strata"

static const row_t sends[][2] = {
    {{"MPI_Send", {APPLICATION, 1}, 0, 1, 0, 1}},
    {{"MPI_Send", {APPLICATION, 1}, 0, 2, 0, 1}},
};

static void assert_damage(const char *message)
{
    assert_int_equal(report(), 0);
    assert_at("findings.#", "1");
    assert_at("findings.0.kind", "incomplete");
    assert_has(at("findings.0.message"), message);
}

static void an_empty_or_foreign_directory_says_what_was_expected(void **state)
{
    (void)state;
    append_bytes("notes.txt", "hello", 5);
    assert_int_equal(report(), 2);
    assert_has(fixture.err, "expected files named node-*.strata");

    append_bytes(FILE_A, "hello", 5);
    append_bytes(FILE_B, "", 0);
    assert_int_equal(mkfifo("node-c.strata", 0600), 0);
    assert_int_equal(report(), 2);
    assert_has(fixture.err, FILE_A " is damaged");
    assert_has(fixture.err, FILE_B " is empty");
    assert_has(fixture.err, "node-c.strata cannot be read (not a regular file)");
}

static void every_flipped_byte_is_noticed_and_costs_one_frame(void **state)
{
    (void)state;
    off_t starts[4];
    for (uint64_t rank = 0; rank < 3; rank++)
        starts[rank] = save(actor(rank, 3));
    starts[3] = size_of(FILE_A);

    for (off_t offset = 0, rank = 0; offset < starts[3]; offset++) {
        rank += offset == starts[rank + 1];
        unsigned char mask = (unsigned char)(1U << random_below(8));
        flip_byte(FILE_A, offset, mask);
        assert_damage(FILE_A " is damaged");
        const char missing[] = {(char)('0' + rank), '\0'};
        assert_at("run.missing_ranks", missing);
        assert_at("findings.0.ranks", missing);
        flip_byte(FILE_A, offset, mask);
    }
}

static void a_frame_cut_at_any_length_spares_those_after_it(void **state)
{
    (void)state;
    save(actor(0, 3));
    for (off_t length = size_of(FILE_A) - 1; length > 0; length--) {
        empty_directory();
        save(actor(0, 3));
        assert_int_equal(truncate(FILE_A, length < size_of(FILE_A) ? length : 1), 0);
        save(actor(1, 3));
        off_t last = save(actor(2, 3));
        assert_damage("no record of rank 0");

        assert_int_equal(truncate(FILE_A, last + 1 + length / 2), 0);
        assert_damage("no record of ranks 0,2");
    }
}

static void frames_are_found_after_garbage_of_any_length(void **state)
{
    (void)state;
    static char garbage[300000];
    for (size_t i = 0; i < sizeof(garbage); i++)
        garbage[i] = RECORD_MAGIC[random_below(4)];
    /* Around the sizes in which the reader searches and reads. */
    const size_t sizes[] = {16384, 262144};
    for (size_t i = 0; i < 32; i++) {
        empty_directory();
        size_t size = sizes[i % 2] - 8 + i / 2;
        if (i % 4 < 2)
            append_bytes(FILE_A, garbage, size);
        else
            assert_int_equal(close(creat(FILE_A, 0600)) | truncate(FILE_A, (off_t)size), 0);
        save(actor(0, 1));
        assert_damage(FILE_A " is damaged");
        assert_at("run.outcome", "finished");
    }
}

/* Returns the offset of the second and later slot. */
static off_t save_slots(actor_t *who)
{
    who->rows = sends[0];
    save_as(who, RECORD_SLOT);
    who->rows = sends[1];
    return save_as(who, RECORD_SLOT);
}

static void a_torn_slot_is_no_damage_until_its_process_has_finished(void **state)
{
    (void)state;
    const off_t slot = RECORD_HEADER_SIZE + SLOT_BODY;
    const off_t tears[] = {RECORD_AT_SEQUENCE, 100, -slot + RECORD_AT_SEQUENCE, -slot + 100};
    for (size_t i = 0; i < 4; i++) {
        empty_directory();
        actor_t neighbour = actor(0, 2), who = actor_in(RECORD_SIGNALLED, SIGTERM, 1, 2);
        save_slots(&neighbour);
        flip_byte(FILE_A, save_slots(&who) + tears[i], 1);
        assert_int_equal(report(), 0);
        assert_at("findings.#", "1");
        assert_lacks(fixture.out, "damaged");
        assert_at("profile.0.count", tears[i] > 0 ? "3" : "4");

        who.record = actor(1, 2).record;
        save(who);
        assert_damage(FILE_A " is damaged");
    }
}

static void a_frame_that_a_live_job_is_appending_is_no_damage(void **state)
{
    (void)state;
    actor_t self = actor_in(RECORD_RUNNING, 0, 0, 1);
    self.record.node = launch_node();
    self.record.pid = (uint64_t)getpid();
    self.record.start_ticks = launch_start_ticks(getpid());
    save_as(&self, RECORD_SNAPSHOT);
    off_t last = save_as(&self, RECORD_SNAPSHOT);
    for (off_t length = 60; length > 0; length--) {
        assert_int_equal(truncate(FILE_A, last + length), 0);
        assert_int_equal(report(), 0);
        assert_at("findings", "[]");
    }
}

static void the_highest_sequence_wins_wherever_it_lies(void **state)
{
    (void)state;
    actor_t who = actor(0, 1);
    const uint32_t sequences[] = {3, 9, 5, 7};
    for (size_t i = 0; i < 4; i++) {
        who.sequence = sequences[i];
        who.rows = sends[sequences[i] == 9];
        save_as(&who, i == 3 ? RECORD_SNAPSHOT : RECORD_SLOT);
    }
    assert_int_equal(report(), 0);
    assert_at("profile.0.count", "2");
}

/* Rewrites a field of the first header of a file, with a sound checksum. */
static void forge(const char *file, size_t field, uint32_t value, size_t size)
{
    unsigned char header[RECORD_HEADER_SIZE] = {0};
    int fd = open(file, O_RDWR);
    assert_int_equal(pread(fd, header, sizeof(header), 0), sizeof(header));
    for (size_t i = 0; i < size; i++)
        header[field + i] = (unsigned char)(value >> (8 * i));
    uLong crc = crc32(0, header, RECORD_AT_HEADER_CRC);
    for (size_t i = 0; i < 4; i++)
        header[RECORD_AT_HEADER_CRC + i] = (unsigned char)(crc >> (8 * i));
    assert_int_equal(pwrite(fd, header, sizeof(header), 0), sizeof(header));
    close(fd);
}

static void oversized_frames_and_newer_formats_are_named(void **state)
{
    (void)state;
    save(actor(0, 2));
    forge(FILE_A, RECORD_AT_FORMAT, RECORD_FORMAT + 1, 2);
    assert_int_equal(report(), 2);
    assert_has(fixture.err, "format 2, which needs a newer Strata");
    save(actor(1, 2));
    assert_damage("format 2");

    for (size_t field = RECORD_AT_BODY; field <= RECORD_AT_PAYLOAD; field += 8) {
        empty_directory();
        save(actor(0, 2));
        save(actor(1, 2));
        forge(FILE_A, field, UINT32_MAX, 4);
        assert_damage("above the limit of 64 MiB; there is no record of rank 0");
    }
}

static void write_later_sections(strata_record_t *record)
{
    record_section_begin(record, "weather", 3, 1);
    strata_record_string(record, "fine");
    record_section_end(record);
    write_profile(record, 3, 1, 0, sends[1]);
}

static void unknown_sections_are_skipped_and_unreadable_ones_named(void **state)
{
    (void)state;
    actor_t who = actor(0, 1);
    who.more_sections = write_later_sections;
    who.rows = sends[0];
    save_as(&who, RECORD_SNAPSHOT);
    save_as(&who, (record_kind_t)200);
    assert_damage("'profile' data of version 3");
    assert_at("profile.0.count", "1");

    who.more_sections = NULL;
    who.flags = RECORD_TRUNCATED;
    save(who);
    assert_damage("too large to save");
}

static void strings_from_files_cannot_harm_json_or_a_terminal(void **state)
{
    (void)state;
    const char *hostile =
        "a\033[2J\xc2\x9b\xff\xed\xa0\x80\xc0\x80\xe2\x80\xae\n%n caf\xc3\xa9\xe2";
    actor_t who = actor(0, 1);
    who.file = "node-\033\xff.strata";
    who.record.program = who.record.mpi = hostile;
    who.rows = (row_t[2]){{hostile, {0}, 0, UINT64_MAX, 0, UINT64_MAX}};
    tell(&who, STRATA_WARNING, hostile);
    save(who);
    append_bytes(who.file, "junk", 4);

    assert_int_equal(report(), 0);
    assert_has(at("run.mpi"), " %n caf\xc3\xa9");
    assert_at("profile.0.count", "9223372036854775807");
    assert_null(strpbrk(report_with("--all"), "\033\x9b\xff\xc0\xed\xae"));
}

/* Checksums hide most damage from the decoders, so this damages payloads before they are sealed. */
static void any_payload_gives_a_report_or_a_refusal(void **state)
{
    (void)state;
    unsigned refused_snapshots = 0;
    for (int round = 0; round < 1500; round++) {
        empty_directory();
        for (uint64_t i = 0; i < 4; i++) {
            actor_t who = actor_in((record_state_t)random_below(6), random_below(16), i, 4);
            who.file = i % 2 == 0 ? FILE_A : FILE_B;
            who.rows = sends[i % 2];
            who.flags = 0;
            bool event = random_below(4) == 0;
            strata_record_t record = event ? event_of(&who, STRATA_ERROR, "x") : snapshot_of(&who);
            for (uint32_t left = random_below(4); left > 0; left--)
                record.bytes[random_below(record.used)] = (unsigned char)random_below(256);
            append_frame(&who, event ? RECORD_EVENT : RECORD_SNAPSHOT, &record);
        }
        int status = report();
        refused_snapshots += strstr(fixture.out, "is damaged") != NULL;
        report_with(round % 2 == 0 ? "--all" : NULL);
        assert_int_equal(fixture.status, status);
    }
    assert_in_range(refused_snapshots, 100, 1400);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_empty_or_foreign_directory_says_what_was_expected),
        TEST(every_flipped_byte_is_noticed_and_costs_one_frame),
        TEST(a_frame_cut_at_any_length_spares_those_after_it),
        TEST(frames_are_found_after_garbage_of_any_length),
        TEST(a_torn_slot_is_no_damage_until_its_process_has_finished),
        TEST(a_frame_that_a_live_job_is_appending_is_no_damage),
        TEST(the_highest_sequence_wins_wherever_it_lies),
        TEST(oversized_frames_and_newer_formats_are_named),
        TEST(unknown_sections_are_skipped_and_unreadable_ones_named),
        TEST(strings_from_files_cannot_harm_json_or_a_terminal),
        TEST(any_payload_gives_a_report_or_a_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
