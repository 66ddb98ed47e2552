/* Compresses payloads, and sizes slots. */
#include "record/packer.h"

#include <string.h>

enum {
    SLOT_UNIT = 128
};

void record_pack(unsigned char *frame, record_header_t *header, const unsigned char *payload,
                 const record_codec_t *codec)
{
    unsigned char *body = frame + RECORD_HEADER_SIZE;
    size_t size = header->payload;
    size_t stored = codec->compress != NULL ? codec->compress(payload, size, body, size) : 0;
    if (stored > 0)
        header->flags |= RECORD_ZLIB;
    else
        memcpy(body, payload, size);
    header->body = header->stored = (uint32_t)(stored > 0 ? stored : size);
}

off_t *record_take_slot(record_slots_t *slots, record_header_t *header, size_t capacity)
{
    size_t turn = slots->turn;
    slots->turn = 1 - turn;
    if (header->stored > slots->bodies[turn]) {
        size_t body = ((size_t)header->stored * 3 / 2 + SLOT_UNIT) / SLOT_UNIT * SLOT_UNIT;
        slots->bodies[turn] = (uint32_t)(body < capacity ? body : capacity);
        slots->offsets[turn] = -1;
    }
    header->body = slots->bodies[turn];
    return &slots->offsets[turn];
}

size_t record_pack_common(unsigned char *frame, uint64_t job, uint64_t key,
                          const unsigned char *bytes, size_t size, const record_codec_t *codec)
{
    record_header_t header = {
        .kind = RECORD_COMMON, .job = job, .process = key, .payload = (uint32_t)size};
    record_pack(frame, &header, bytes, codec);
    return record_frame_seal(frame, &header, codec->crc);
}
