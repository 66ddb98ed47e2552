/* Encodes payloads and seals them into frames. Nothing here allocates, locks or does I/O, so it is
 * safe in a signal handler. */
#ifndef RECORD_WRITER_H
#define RECORD_WRITER_H

#include "record/format.h"

#include <strata/record.h>

/* Sees to it that the node's file holds these bytes as a common record, or returns false. `key` is
 * their record_key. */
typedef bool (*record_share_t)(void *context, uint64_t key, const unsigned char *bytes,
                               size_t size);

/* A payload under construction, in the caller's memory. strata_record_number and its kin add to
 * it. */
struct strata_record {
    unsigned char *bytes;
    size_t capacity;
    size_t used;
    size_t section_start; /* of the open section's name */
    size_t section_body;
    size_t common_size;   /* of the start of its body, as strata_record_common marked it */
    record_share_t share; /* NULL, unless the caller sets it: then every section is written whole */
    void *share_context;
    bool overflow;  /* the open section does not fit */
    bool truncated; /* a section was dropped */
};

strata_record_t record_begin(void *memory, size_t capacity);
void record_section_begin(strata_record_t *record, const char *name, uint64_t version,
                          uint64_t layer);

/* Drops the section whole if it did not fit. */
void record_section_end(strata_record_t *record);

/* Names a common record by its content. It is never 0. */
uint64_t record_key(const unsigned char *bytes, size_t size);

/* A string that may hold NULs. */
void record_bytes(strata_record_t *record, const void *bytes, size_t size);

/* Writes the whole process section. */
void record_process_write(strata_record_t *record, const record_process_t *process);

typedef struct record_header {
    record_kind_t kind;
    unsigned flags;
    uint64_t job;
    uint64_t process;
    uint32_t sequence;
    uint32_t body;
    uint32_t stored;
    uint32_t payload;
} record_header_t;

/* zlib's crc32. The caller supplies it, as the preloaded library opens zlib only when it records.
 */
typedef unsigned long (*record_crc_t)(unsigned long crc, const unsigned char *bytes, unsigned size);

/* Completes a frame whose stored payload already lies at frame + RECORD_HEADER_SIZE: zeroes the
 * rest of the body and writes the header. Returns the frame's size. */
size_t record_frame_seal(unsigned char *frame, const record_header_t *header, record_crc_t crc);

#endif
