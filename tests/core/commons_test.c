/* How the processes of a node come to share a record. Each child is one of them, with the core's
 * own code; a job could not be killed at a chosen byte. */
#include "tests/report/fixture.h"
#include "tool/report/reader/node_file.h"

#include "core/run/commons.c"    // NOLINT(bugprone-suspicious-include)
#include "core/run/node_file.c"  // NOLINT(bugprone-suspicious-include)
#include "core/run/safe_write.c" // NOLINT(bugprone-suspicious-include)

#include <sys/wait.h>

#define NODE_FILE "node-a-0000000000000001.strata"

enum {
    SIZE = 100,
    FRAME_SIZE = RECORD_HEADER_SIZE + SIZE,
};

record_crc_t codec_crc(void)
{
    return crc32;
}

size_t codec_compress(const unsigned char *in, size_t size, unsigned char *out, size_t capacity)
{
    uLongf stored = capacity;
    return compress(out, &stored, in, size) == Z_OK ? stored : 0;
}

const launch_t *world_launch(void)
{
    static const launch_t launch = {.job = 7};
    return &launch;
}

static uint64_t make_content(unsigned char bytes[SIZE], unsigned number)
{
    memset(bytes, 'x', SIZE);
    memcpy(bytes, &number, sizeof(number));
    return record_key(bytes, SIZE);
}

/* Starts a process that offers the contents from 0 to `count`, and exits with 0 if all are shared.
 */
static pid_t start(unsigned count, bool dying)
{
    pid_t child = fork();
    if (child != 0)
        return child;
    unsigned char bytes[SIZE], frame[FRAME_SIZE];
    bool shared = node_file_open(".", "a", 1) == 0;
    commons_open();
    for (unsigned i = 0; i < count; i++)
        shared &=
            commons_share(&(commons_room_t){frame, dying}, make_content(bytes, i), bytes, SIZE);
    _exit(!shared);
}

static bool succeeds(pid_t child)
{
    int status = 1;
    return waitpid(child, &status, 0) == child && status == 0;
}

static void assert_readable(unsigned count)
{
    node_file_t file = node_file_read(NODE_FILE);
    for (unsigned i = 0; i < count; i++) {
        unsigned char bytes[SIZE];
        const frame_t *frame = commons_find(file.commons, make_content(bytes, i));
        assert_non_null(frame);
        unsigned char *found = frame_unpack(frame, &file.commons->unpacker);
        assert_memory_equal(found, bytes, SIZE);
        free(found);
    }
    node_file_free(&file);
}

static void later_processes_add_nothing(void **state)
{
    (void)state;
    assert_true(succeeds(start(50, false)));
    off_t size = size_of(NODE_FILE);
    assert_true(size < (off_t)50 * FRAME_SIZE);
    assert_true(succeeds(start(50, false)) && succeeds(start(50, true)));
    assert_int_equal(size_of(NODE_FILE), size);
    assert_readable(50);
}

static void processes_that_race_all_end_with_sound_records(void **state)
{
    (void)state;
    pid_t children[8];
    for (size_t i = 0; i < 8; i++)
        children[i] = start(200, i % 2);
    for (size_t i = 0; i < 8; i++)
        assert_true(succeeds(children[i]));
    assert_readable(200);
}

static void a_record_whose_writer_was_killed_is_written_once_more(void **state)
{
    (void)state;
    for (off_t length = 1; length < FRAME_SIZE; length += 7) {
        empty_directory();
        assert_true(succeeds(start(1, true)));
        assert_int_equal(truncate(NODE_FILE, length), 0);
        /* Another frame then lies where the rest should be. */
        actor_t other = actor(0, 1);
        other.file = NODE_FILE;
        if (length % 2 == 0)
            save(other);
        off_t size = size_of(NODE_FILE);
        assert_true(succeeds(start(1, true)) && succeeds(start(1, true)));
        assert_int_equal(size_of(NODE_FILE), size + FRAME_SIZE);
        assert_readable(1);
    }
}

static void a_record_is_found_across_the_edge_of_a_read(void **state)
{
    (void)state;
    for (off_t lead = WINDOW - RECORD_HEADER_SIZE - 2; lead <= WINDOW; lead += 2) {
        assert_int_equal(close(creat(NODE_FILE, 0600)) | truncate(NODE_FILE, lead), 0);
        assert_true(succeeds(start(1, true)) && succeeds(start(1, true)));
        assert_int_equal(size_of(NODE_FILE), lead + FRAME_SIZE);
    }
}

static void a_section_that_keeps_changing_stops_adding_records(void **state)
{
    (void)state;
    assert_false(succeeds(start(2000, true)));
    assert_in_range(size_of(NODE_FILE), ALLOWANCE, 2 * ALLOWANCE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(later_processes_add_nothing),
        TEST(processes_that_race_all_end_with_sound_records),
        TEST(a_record_whose_writer_was_killed_is_written_once_more),
        TEST(a_record_is_found_across_the_edge_of_a_read),
        TEST(a_section_that_keeps_changing_stops_adding_records),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
