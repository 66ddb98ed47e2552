/* Turns a payload into a frame: compressed if that makes it smaller, and sized for its slot.
 * Nothing here allocates, locks, does I/O or keeps state of its own. */
#ifndef RECORD_PACKER_H
#define RECORD_PACKER_H

#include "record/writer.h"

#include <sys/types.h>

enum {
    RECORD_COMMON_LIMIT = 1 << 20 /* of a common record's payload, which tiny frames refer to */
};

typedef struct record_codec {
    record_crc_t crc;
    /* Returns the size of the zlib stream, or 0 if it does not fit. NULL stores payloads plain. */
    size_t (*compress)(const unsigned char *in, size_t size, unsigned char *out, size_t capacity);
} record_codec_t;

/* A process's two slots take turns, so that one is whole whenever it is killed. All zero is a
 * process that has none yet. */
typedef struct record_slots {
    off_t offsets[2];
    uint32_t bodies[2];
    size_t turn;
} record_slots_t;

/* Puts the payload, of `header->payload` bytes, behind the room for a header in `frame`, and sets
 * the header's other sizes and RECORD_ZLIB. There must be room for it uncompressed. */
void record_pack(unsigned char *frame, record_header_t *header, const unsigned char *payload,
                 const record_codec_t *codec);

/* Gives a packed frame the body of the next slot, which is at most `capacity`. Returns where that
 * slot's offset in the file is kept; if it is negative, append the frame and set it. */
off_t *record_take_slot(record_slots_t *slots, record_header_t *header, size_t capacity);

/* Makes the whole frame of a common record, and returns its size. */
size_t record_pack_common(unsigned char *frame, uint64_t job, uint64_t key,
                          const unsigned char *bytes, size_t size, const record_codec_t *codec);

#endif
