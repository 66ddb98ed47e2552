/* A sound frame, and what decompresses it. */
#ifndef TOOL_REPORT_READER_FRAME_H
#define TOOL_REPORT_READER_FRAME_H

#include "record/writer.h"

typedef struct frame {
    record_header_t header;
    unsigned char *stored;
    struct commons *commons; /* of its file */
} frame_t;

/* All zero is ready. It keeps zlib's state from one frame to the next. */
typedef struct unpacker {
    struct z_stream_s *stream;
} unpacker_t;

/* The payload, for the caller to free; NULL if the frame does not hold what its header says. */
unsigned char *frame_unpack(const frame_t *frame, unpacker_t *unpacker);

void unpacker_free(unpacker_t *unpacker);

#endif
