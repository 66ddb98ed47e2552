/* Decompresses frames. */
#include "tool/report/reader/frame.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <zlib.h>

enum {
    GREATEST_RATIO = 1032 /* of deflate: a match of 258 bytes takes two bits */
};

static z_stream *fresh_stream(unpacker_t *unpacker)
{
    if (unpacker->stream != NULL) {
        inflateReset(unpacker->stream);
        return unpacker->stream;
    }
    unpacker->stream = heap_zeroed(sizeof(z_stream));
    if (inflateInit(unpacker->stream) != Z_OK)
        heap_exhausted();
    inflateValidate(unpacker->stream, 0); /* the frame's own checksum covers the stream */
    return unpacker->stream;
}

unsigned char *frame_unpack(const frame_t *frame, unpacker_t *unpacker)
{
    const record_header_t *header = &frame->header;
    if ((header->flags & RECORD_ZLIB) == 0)
        return header->stored == header->payload ? heap_copy(frame->stored, header->stored) : NULL;
    if (header->payload / GREATEST_RATIO > header->stored)
        return NULL;

    /* zlib takes its fast path only while it has room for a longest match. */
    size_t room = (size_t)header->payload + 258;
    unsigned char *bytes = heap_resize(NULL, room);
    z_stream *stream = fresh_stream(unpacker);
    stream->next_in = frame->stored;
    stream->avail_in = header->stored;
    stream->next_out = bytes;
    stream->avail_out = (uInt)room;
    if (inflate(stream, Z_FINISH) == Z_STREAM_END && stream->total_out == header->payload)
        return bytes;
    free(bytes);
    return NULL;
}

void unpacker_free(unpacker_t *unpacker)
{
    if (unpacker->stream != NULL)
        inflateEnd(unpacker->stream);
    free(unpacker->stream);
}
