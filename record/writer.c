/* Encodes payloads and frame headers. */
#include "record/writer.h"

#include <endian.h>
#include <strata/hash.h>
#include <string.h>

enum {
    LENGTH_SIZE = 4,
    COMMON_LEAST = 3 * RECORD_KEY_SIZE, /* fewer bytes are not worth a record */
};

static void store(unsigned char *at, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        at[i] = (unsigned char)(value >> (8 * i));
}

static void append(strata_record_t *record, const void *bytes, size_t size)
{
    if (size > record->capacity - record->used) {
        record->overflow = true;
    } else if (size > 0) {
        memcpy(record->bytes + record->used, bytes, size);
        record->used += size;
    }
}

strata_record_t record_begin(void *memory, size_t capacity)
{
    return (strata_record_t){.bytes = memory, .capacity = capacity};
}

void strata_record_number(strata_record_t *record, uint64_t value)
{
    unsigned char bytes[10];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (unsigned char)(value | 0x80);
    bytes[size++] = (unsigned char)value;
    append(record, bytes, size);
}

void record_bytes(strata_record_t *record, const void *bytes, size_t size)
{
    strata_record_number(record, size);
    append(record, bytes, size);
}

void strata_record_bytes(strata_record_t *record, const void *bytes, size_t size)
{
    record_bytes(record, bytes, size);
}

void strata_record_string(strata_record_t *record, const char *text)
{
    record_bytes(record, text, text != NULL ? strlen(text) : 0);
}

void strata_record_location(strata_record_t *record, strata_location_t location)
{
    strata_record_number(record, location.object);
    strata_record_number(record, location.offset);
}

void record_section_begin(strata_record_t *record, const char *name, uint64_t version,
                          uint64_t layer)
{
    static const unsigned char length[LENGTH_SIZE];
    record->section_start = record->used;
    record->overflow = false;
    record->common_size = 0;
    strata_record_string(record, name);
    strata_record_number(record, version);
    strata_record_number(record, layer);
    append(record, length, sizeof(length));
    record->section_body = record->used;
}

void strata_record_common(strata_record_t *record)
{
    record->common_size = record->used - record->section_body;
}

uint64_t record_key(const unsigned char *bytes, size_t size)
{
    uint64_t key = size;
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, size - at < sizeof(word) ? size - at : sizeof(word));
        key = strata_mix(key, le64toh(word));
    }
    return key != 0 ? key : 1;
}

/* Puts a key in the place of the open section's common bytes, if the file can be given them. */
static bool share_common(strata_record_t *record)
{
    unsigned char *body = record->bytes + record->section_body;
    size_t size = record->common_size;
    if (record->share == NULL || size < COMMON_LEAST)
        return false;
    uint64_t key = record_key(body, size);
    if (!record->share(record->share_context, key, body, size))
        return false;
    store(body, key, RECORD_KEY_SIZE);
    memmove(body + RECORD_KEY_SIZE, body + size, record->used - record->section_body - size);
    record->used -= size - RECORD_KEY_SIZE;
    return true;
}

void record_section_end(strata_record_t *record)
{
    if (record->overflow) {
        record->used = record->section_start;
        record->truncated = true;
        return;
    }
    uint32_t flag = share_common(record) ? RECORD_LENGTH_COMMON : 0;
    store(record->bytes + record->section_body - LENGTH_SIZE,
          (record->used - record->section_body) | flag, LENGTH_SIZE);
}

void record_process_write(strata_record_t *record, const record_process_t *process)
{
    const uint64_t numbers[] = {
        process->rank,         process->size,         process->state,     process->code,
        process->where_object, process->where_offset, process->finalized, process->alerted,
        process->spawned,      process->started_ns,   process->saved_ns,  process->elapsed_ns,
        process->node,         process->launcher,     process->pid,       process->start_ticks,
    };
    const char *const strings[] = {process->host, process->program, process->mpi, process->call};

    record_section_begin(record, RECORD_SECTION_PROCESS, 1, 0);
    for (size_t i = 0; i < sizeof(numbers) / sizeof(numbers[0]); i++)
        strata_record_number(record, numbers[i]);
    for (size_t i = 0; i < sizeof(strings) / sizeof(strings[0]); i++)
        strata_record_string(record, strings[i]);
    strata_record_number(record, process->run);
    strata_record_number(record, process->clock_lead);
    strata_record_number(record, process->outlived);
    record_section_end(record);
}

size_t record_frame_seal(unsigned char *frame, const record_header_t *header, record_crc_t crc)
{
    unsigned char *body = frame + RECORD_HEADER_SIZE;
    memset(body + header->stored, 0, header->body - header->stored);

    for (size_t i = 0; i < sizeof(RECORD_MAGIC) - 1; i++)
        frame[RECORD_AT_MAGIC + i] = (unsigned char)RECORD_MAGIC[i];
    store(frame + RECORD_AT_FORMAT, RECORD_FORMAT, 2);
    store(frame + RECORD_AT_KIND, header->kind, 1);
    store(frame + RECORD_AT_FLAGS, header->flags, 1);
    store(frame + RECORD_AT_JOB, header->job, 8);
    store(frame + RECORD_AT_PROCESS, header->process, 8);
    store(frame + RECORD_AT_SEQUENCE, header->sequence, 4);
    store(frame + RECORD_AT_BODY, header->body, 4);
    store(frame + RECORD_AT_STORED, header->stored, 4);
    store(frame + RECORD_AT_PAYLOAD, header->payload, 4);
    store(frame + RECORD_AT_BODY_CRC, crc(0, body, header->body), 4);
    store(frame + RECORD_AT_HEADER_CRC, crc(0, frame, RECORD_AT_HEADER_CRC), 4);
    return RECORD_HEADER_SIZE + (size_t)header->body;
}
