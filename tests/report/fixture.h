/* Writes run directories through the real writer, and runs `strata report` on them. */
#ifndef TESTS_REPORT_FIXTURE_H
#define TESTS_REPORT_FIXTURE_H

#include "record/writer.h"
#include "tool/report/report.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <glob.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define SECOND UINT64_C(1000000000)
#define LONG_AGO (UINT64_C(1000000000) * SECOND)
#define TEST(name) cmocka_unit_test_setup_teardown(name, enter_directory, leave_directory)
#define assert_has(text, piece) assert_has_at(text, piece, true, __FILE__, __LINE__)
#define assert_lacks(text, piece) assert_has_at(text, piece, false, __FILE__, __LINE__)

enum {
    PAYLOAD_CAPACITY = 8192,
    SLOT_BODY = 512,
    APPLICATION = 1, /* the objects of every frame */
    LIBC = 2,
};

typedef struct row {
    const char *call;
    strata_location_t where;
    uint64_t phase, count, bytes, ns;
} row_t;

/* A process of a made-up job. */
typedef struct actor {
    const char *file;
    uint64_t job;
    uint64_t id;
    uint32_t sequence;
    record_process_t record;
    uint64_t mpi_ns;
    const row_t *rows; /* up to one without a call */
    void (*more_sections)(strata_record_t *record);
    unsigned flags;
} actor_t;

static struct {
    char directory[PATH_MAX];
    uint64_t actors;
    uint64_t random;
    int status;
    char *out;
    char *err;
    json_t *json;
} fixture;

static inline void assert_has_at(const char *text, const char *piece, bool wanted, const char *file,
                                 int line)
{
    if ((strstr(text, piece) != NULL) != wanted) {
        fprintf(stderr, "expected %s '%s' in: %s\n", wanted ? "to find" : "no", piece, text);
        _fail(file, line);
    }
}

/* xorshift64, so that a seed gives the same test everywhere. */
static inline uint32_t random_below(uint64_t limit)
{
    fixture.random ^= fixture.random << 13;
    fixture.random ^= fixture.random >> 7;
    fixture.random ^= fixture.random << 17;
    return (uint32_t)((fixture.random >> 11) % (limit > 0 ? limit : 1));
}

static inline void empty_directory(void)
{
    glob_t found;
    if (glob("{*,.[a-z]*}", GLOB_BRACE, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            assert_int_equal(remove(found.gl_pathv[i]), 0);
    globfree(&found);
}

static inline int enter_directory(void **state)
{
    (void)state;
    const char *temporary = getenv("TMPDIR");
    snprintf(fixture.directory, PATH_MAX, "%s/report-XXXXXX", temporary ? temporary : "/tmp");
    fixture.random = 0x5eed5eed5eedU;
    return mkdtemp(fixture.directory) == NULL || chdir(fixture.directory) != 0;
}

static inline int leave_directory(void **state)
{
    (void)state;
    empty_directory();
    return chdir("/") != 0 || rmdir(fixture.directory) != 0;
}

/* It has finished well, long ago and on another node. */
static inline actor_t actor(uint64_t rank, uint64_t size)
{
    return (actor_t){.file = "node-a.strata",
                     .job = 7,
                     .id = ++fixture.actors,
                     .flags = RECORD_ZLIB,
                     .record = {.rank = rank + 1,
                                .size = size,
                                .state = RECORD_EXITED,
                                .finalized = 1,
                                .started_ns = LONG_AGO,
                                .saved_ns = LONG_AGO + 10 * SECOND,
                                .elapsed_ns = 10 * SECOND,
                                .node = 1,
                                .launcher = 1,
                                .host = "a",
                                .program = "/nowhere/app",
                                .mpi = "Some MPI 1.0"}};
}

/* It has not reached MPI_Finalize. */
static inline actor_t actor_in(record_state_t state, uint64_t code, uint64_t rank, uint64_t size)
{
    actor_t made = actor(rank, size);
    made.record.state = state;
    made.record.code = code;
    made.record.finalized = 0;
    return made;
}

static inline void append_bytes(const char *file, const void *bytes, size_t size)
{
    int fd = open(file, O_WRONLY | O_APPEND | O_CREAT, 0600);
    assert_int_equal(write(fd, bytes, size), size);
    close(fd);
}

static inline off_t size_of(const char *file)
{
    struct stat status;
    return stat(file, &status) == 0 ? status.st_size : 0;
}

static inline void flip_byte(const char *file, off_t offset, unsigned char mask)
{
    unsigned char byte = 0;
    int fd = open(file, O_RDWR);
    assert_int_equal(pread(fd, &byte, 1, offset), 1);
    byte ^= mask;
    assert_int_equal(pwrite(fd, &byte, 1, offset), 1);
    close(fd);
}

/* Returns the frame's offset. */
static inline off_t append_frame(actor_t *who, record_kind_t kind, const strata_record_t *payload)
{
    unsigned char frame[RECORD_HEADER_SIZE + 2 * PAYLOAD_CAPACITY];
    uLongf stored = sizeof(frame) - RECORD_HEADER_SIZE;
    if ((who->flags & RECORD_ZLIB) != 0)
        assert_int_equal(
            compress(frame + RECORD_HEADER_SIZE, &stored, payload->bytes, payload->used), Z_OK);
    else
        memcpy(frame + RECORD_HEADER_SIZE, payload->bytes, stored = payload->used);

    record_header_t header = {kind,
                              who->flags,
                              who->job,
                              who->id,
                              ++who->sequence,
                              kind == RECORD_SLOT ? SLOT_BODY : (uint32_t)stored,
                              (uint32_t)stored,
                              (uint32_t)payload->used};
    off_t offset = size_of(who->file);
    append_bytes(who->file, frame, record_frame_seal(frame, &header, crc32));
    return offset;
}

static inline strata_record_t begin_payload(void)
{
    static unsigned char memory[PAYLOAD_CAPACITY];
    strata_record_t record = record_begin(memory, sizeof(memory));
    record_section_begin(&record, RECORD_SECTION_OBJECTS, 1, 0);
    for (int object = APPLICATION; object <= LIBC; object++) {
        strata_record_string(&record, object == LIBC ? "/nowhere/libc.so.6" : "/nowhere/app");
        strata_record_string(&record, "");
        strata_record_number(&record,
                             object == LIBC ? STRATA_OWNER_RUNTIME : STRATA_OWNER_APPLICATION);
        strata_record_number(&record, 1000);
        strata_record_number(&record, 1000);
    }
    record_section_end(&record);
    return record;
}

static inline void write_profile(strata_record_t *record, uint64_t version, uint64_t layer,
                                 uint64_t mpi_ns, const row_t *rows)
{
    record_section_begin(record, "profile", version, layer);
    strata_record_number(record, 9); /* phases, of which 4 to 8 are folded */
    strata_record_number(record, 4);
    strata_record_number(record, mpi_ns);
    for (const row_t *row = rows; row->call != NULL; row++) {
        strata_record_string(record, row->call);
        strata_record_location(record, row->where);
        const uint64_t numbers[] = {row->phase, row->count, row->bytes, row->ns};
        for (size_t i = 0; i < 4; i++)
            strata_record_number(record, numbers[i]);
    }
    record_section_end(record);
}

static inline strata_record_t snapshot_of(const actor_t *who)
{
    strata_record_t record = begin_payload();
    record_process_write(&record, &who->record);
    if (who->more_sections != NULL)
        who->more_sections(&record);
    if (who->rows != NULL)
        write_profile(&record, 1, 1, who->mpi_ns, who->rows);
    return record;
}

static inline off_t save_as(actor_t *who, record_kind_t kind)
{
    strata_record_t record = snapshot_of(who);
    return append_frame(who, kind, &record);
}

static inline off_t save(actor_t who)
{
    return save_as(&who, RECORD_SNAPSHOT);
}

static inline strata_record_t event_of(const actor_t *who, strata_severity_t severity,
                                       const char *message)
{
    strata_record_t record = begin_payload();
    record_section_begin(&record, RECORD_SECTION_FINDING, 1, 1);
    strata_record_string(&record, "invalid-argument");
    strata_record_number(&record, severity);
    strata_record_number(&record, STRATA_BLAME_APPLICATION);
    strata_record_string(&record, message);
    strata_record_string(&record, "MPI_Send");
    strata_record_location(&record, (strata_location_t){APPLICATION, 0x40});
    strata_record_number(&record, who->record.rank);
    record_section_end(&record);
    return record;
}

static inline void tell(actor_t *who, strata_severity_t severity, const char *message)
{
    strata_record_t record = event_of(who, severity, message);
    append_frame(who, RECORD_EVENT, &record);
}

/* Sends a stream to a temporary file, until end_capture. */
typedef struct capture {
    FILE *stream;
    FILE *file;
    int saved;
} capture_t;

static inline capture_t begin_capture(FILE *stream)
{
    fflush(stream);
    capture_t capture = {stream, tmpfile(), dup(fileno(stream))};
    dup2(fileno(capture.file), fileno(stream));
    return capture;
}

static inline void end_capture(capture_t capture, char **text)
{
    fflush(capture.stream);
    dup2(capture.saved, fileno(capture.stream));
    close(capture.saved);
    size_t size = (size_t)lseek(fileno(capture.file), 0, SEEK_END);
    free(*text);
    *text = calloc(size + 1, 1);
    assert_int_equal(pread(fileno(capture.file), *text, size, 0), size);
    fclose(capture.file);
}

/* Runs `strata report . OPTION`, and returns what it printed. `option` may be NULL. */
static inline const char *report_with(const char *option)
{
    char *arguments[] = {"report", ".", (char *)option, NULL};
    capture_t out = begin_capture(stdout), err = begin_capture(stderr);
    fixture.status = report_command(option != NULL ? 3 : 2, arguments);
    end_capture(err, &fixture.err);
    end_capture(out, &fixture.out);
    return fixture.out;
}

/* Makes the JSON report, for at(), and returns the exit status. */
static inline int report(void)
{
    json_decref(fixture.json);
    fixture.json = json_loads(report_with("--json"), JSON_REJECT_DUPLICATES, NULL);
    if (fixture.status == 2)
        assert_string_equal(fixture.out, "");
    else
        assert_true(json_object_size(fixture.json) >= 5); /* methods add keys */
    return fixture.status;
}

/* The value at a path such as "findings.0.kind", as text: "absent" if there is none, and the length
 * for a last step of "#". */
static inline const char *at(const char *path)
{
    static char text[4096];
    json_t *value = fixture.json;
    snprintf(text, sizeof(text), "%s", path);
    for (char *rest = text, *step; value != NULL && (step = strsep(&rest, ".")) != NULL;) {
        if (step[0] == '#') {
            snprintf(text, sizeof(text), "%zu", json_array_size(value));
            return text;
        }
        value = json_is_array(value) ? json_array_get(value, strtoul(step, NULL, 10))
                                     : json_object_get(value, step);
    }
    if (value == NULL || json_is_string(value))
        return value != NULL ? json_string_value(value) : "absent";
    size_t flags = JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(9);
    size_t size = json_dumpb(value, text, sizeof(text) - 1, flags);
    text[size < sizeof(text) ? size : 0] = '\0';
    return text;
}

#define assert_at(path, expected) assert_string_equal(at(path), expected)

#endif
