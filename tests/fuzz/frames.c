/* A mutator for files of frames. Most changes of a byte only fail a checksum, so this one changes a
 * section of a decompressed payload and seals the frame again. Its results are real files. */
#include "target.h"

#include "record/writer.h"
#include "tool/report/reader/cursor.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    MOST_FRAMES = 4096,
    ROOM = 1 << 20,
    GROWTH = 64,
    NUMBER_BYTES = 10,
};

typedef struct frame {
    size_t start, end;
    record_header_t header;
} frame_t;

typedef struct bytes {
    size_t size;
    uint8_t at[ROOM + 2 * GROWTH];
} bytes_t;

static unsigned short state[3];
static frame_t frames[MOST_FRAMES];
static bytes_t payload, body;
static uint8_t sealed[2 * ROOM];

static size_t below(size_t bound)
{
    return (size_t)nrand48(state) % bound;
}

static uint64_t field(const uint8_t *bytes, size_t size)
{
    return cursor_little_endian(&(cursor_t){.at = bytes, .left = size}, size);
}

static size_t find_frames(const uint8_t *data, size_t size)
{
    size_t count = 0;
    for (size_t at = 0; at + RECORD_HEADER_SIZE <= size && count < MOST_FRAMES; at++) {
        const uint8_t *start = data + at;
        if (memcmp(start, RECORD_MAGIC, strlen(RECORD_MAGIC)) != 0)
            continue;
        record_header_t header = {.kind = start[RECORD_AT_KIND],
                                  .flags = start[RECORD_AT_FLAGS],
                                  .job = field(start + RECORD_AT_JOB, 8),
                                  .process = field(start + RECORD_AT_PROCESS, 8),
                                  .sequence = (uint32_t)field(start + RECORD_AT_SEQUENCE, 4),
                                  .body = (uint32_t)field(start + RECORD_AT_BODY, 4),
                                  .stored = (uint32_t)field(start + RECORD_AT_STORED, 4)};
        size_t end = at + RECORD_HEADER_SIZE + header.body;
        if (end > size || header.stored > header.body || header.stored > ROOM)
            continue;
        frames[count++] = (frame_t){at, end, header};
        at = end - 1;
    }
    return count;
}

static bool is_snapshot(const frame_t *frame)
{
    return frame->header.kind == RECORD_SNAPSHOT || frame->header.kind == RECORD_SLOT;
}

/* The reader opens only the latest snapshot of a process, if that is sound. */
static frame_t latest_for(frame_t frame, size_t count)
{
    for (const frame_t *other = frames; is_snapshot(&frame) && other < frames + count; other++)
        if (is_snapshot(other) && other->header.process == frame.header.process &&
            other->header.sequence > frame.header.sequence)
            frame = *other;
    return frame;
}

/* Returns the new size, or 0 if that would not fit. */
static size_t splice(uint8_t *data, size_t size, size_t capacity, size_t start, size_t end,
                     const uint8_t *piece, size_t piece_size)
{
    if (size - (end - start) + piece_size > capacity)
        return 0;
    memmove(data + start + piece_size, data + end, size - end);
    memcpy(data + start, piece, piece_size);
    return size - (end - start) + piece_size;
}

static uint64_t number_near(uint64_t value)
{
    static const unsigned widths[] = {7, 8, 16, 20, 24, 31, 32, 53, 63};
    switch (below(6)) {
    case 0:
        return below(8);
    case 1:
        return value + below(5) - 2;
    case 2:
        return value << below(12);
    case 3:
        return UINT64_MAX - below(2);
    case 4:
        return below(128);
    default:
        return ((uint64_t)1 << widths[below(sizeof(widths) / sizeof(*widths))]) + below(3) - 1;
    }
}

/* Keeps the fields after it in step, which a change of bytes seldom does. Counts and sizes tend to
 * come early. */
static void change_number(bytes_t *bytes)
{
    size_t start = below(below(2) == 0 ? bytes->size : 1 + below(bytes->size));
    while (start > 0 && (bytes->at[start - 1] & 0x80) != 0)
        start--;
    cursor_t cursor = {.at = bytes->at + start, .left = bytes->size - start};
    uint8_t encoded[NUMBER_BYTES];
    strata_record_t record = record_begin(encoded, sizeof(encoded));
    strata_record_number(&record, number_near(cursor_number(&cursor)));
    bytes->size = splice(bytes->at, bytes->size, sizeof(bytes->at), start,
                         bytes->size - cursor.left, encoded, record.used);
}

static void change_bytes(bytes_t *bytes)
{
    if (bytes->size == 0 || below(3) == 0)
        bytes->size = LLVMFuzzerMutate(bytes->at, bytes->size, bytes->size + GROWTH);
    else
        for (size_t i = below(3); i < 3 && bytes->size > 0; i++)
            change_number(bytes);
}

/* Picks evenly among the sections, whatever their sizes. */
static void change_payload(void)
{
    cursor_t cursor = {.at = payload.at, .left = payload.size};
    section_t section, chosen = {0};
    for (size_t seen = 1; cursor_next_section(&cursor, &section); seen++)
        if (below(seen) == 0)
            chosen = section;
    if (chosen.body.at == NULL || below(16) == 0) {
        change_bytes(&payload);
        return;
    }
    size_t start = (size_t)(chosen.body.at - payload.at), end = start + chosen.body.left;
    memcpy(body.at, chosen.body.at, body.size = chosen.body.left);
    change_bytes(&body);
    uint8_t *place = payload.at + start - (chosen.common != 0 ? RECORD_KEY_SIZE : 0) - 4;
    uint64_t length = field(place, 4) + body.size - chosen.body.left;
    for (size_t i = 0; i < 4; i++)
        place[i] = (uint8_t)(length >> (8 * i));
    payload.size =
        splice(payload.at, payload.size, sizeof(payload.at), start, end, body.at, body.size);
}

static void change_header(record_header_t *header, const record_header_t *other)
{
    switch (below(6)) {
    case 0:
        header->kind = (record_kind_t)below(8);
        break;
    case 1:
        header->flags ^= 1U << below(3);
        break;
    case 2:
        header->job = below(2) == 0 ? other->job : number_near(header->job);
        break;
    case 3:
        header->process = below(2) == 0 ? other->process : number_near(header->process);
        break;
    case 4:
        header->sequence = (uint32_t)number_near(header->sequence);
        break;
    default:
        header->payload = (uint32_t)number_near(header->payload);
    }
}

static void unpack(const uint8_t *data, const frame_t *frame)
{
    const uint8_t *stored = data + frame->start + RECORD_HEADER_SIZE;
    uLongf size = ROOM;
    if (uncompress(payload.at, &size, stored, frame->header.stored) != Z_OK)
        memcpy(payload.at, stored, size = frame->header.stored);
    payload.size = size;
}

static void pack(record_header_t *header)
{
    uLongf size = sizeof(sealed) - RECORD_HEADER_SIZE;
    header->flags &= ~(unsigned)RECORD_ZLIB;
    bool is_summary = header->kind == RECORD_SUMMARY;
    if ((is_summary || below(8) == 0) &&
        compress2(sealed + RECORD_HEADER_SIZE, &size, payload.at, payload.size, 1) == Z_OK)
        header->flags |= RECORD_ZLIB;
    else
        memcpy(sealed + RECORD_HEADER_SIZE, payload.at, size = payload.size);
    header->body = header->stored = (uint32_t)size;
    header->payload = (uint32_t)payload.size;
    if (is_summary)
        header->process = payload.size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    memcpy(state, (unsigned short[]){0, (unsigned short)seed, (unsigned short)(seed >> 16)},
           sizeof(state));
    size_t count = find_frames(data, size), way = below(32);
    if (count == 0 || way == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    frame_t frame = frames[below(count)];
    if (way <= 2)
        return splice(data, size, capacity, frame.start, frame.end, sealed, 0);

    frame = latest_for(frame, count);
    unpack(data, &frame);
    if (frame.header.kind == RECORD_SUMMARY || frame.header.kind == RECORD_COMMON)
        change_bytes(&payload);
    else if (way > 4)
        change_payload();
    pack(&frame.header);
    if (way <= 5)
        change_header(&frame.header, &frames[below(count)].header);
    size_t frame_size = record_frame_seal(sealed, &frame.header, crc32);
    bool keeps_original = way == 4 || way == 5;
    size_t changed = splice(data, size, capacity, keeps_original ? frame.end : frame.start,
                            frame.end, sealed, frame_size);
    return changed > 0 ? changed : size;
}
