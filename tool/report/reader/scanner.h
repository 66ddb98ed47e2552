/* Splits a node's file into frames and the damage between them. */
#ifndef TOOL_REPORT_READER_SCANNER_H
#define TOOL_REPORT_READER_SCANNER_H

#include "record/writer.h"

typedef enum piece_kind {
    PIECE_SOUND,      /* a frame of this format that passes both checksums */
    PIECE_NEWER,      /* a frame of a later format */
    PIECE_SPOILED,    /* a frame of full length that fails a checksum */
    PIECE_OVERSIZED,  /* a header that claims more than the limit */
    PIECE_UNFINISHED, /* the start of a frame, at the end of the file */
    PIECE_GARBAGE,    /* anything else, up to the next sound header */
} piece_kind_t;

typedef struct piece {
    piece_kind_t kind;
    uint64_t size; /* in the file */
    /* It is the start of a frame, and ends with a page of the file: where the kernel leaves off if
     * the writer is killed. The header is zeros if the cut is within it. */
    bool interrupted;
    unsigned format;
    record_header_t header;
    const unsigned char *stored; /* a sound frame's payload, valid until the next piece */
} piece_t;

/* Set `fd` and `size`, and zero the rest. It holds one frame at a time. */
typedef struct scanner {
    int fd;
    uint64_t size;
    int error; /* of a read that failed; its bytes count as zeros */
    uint64_t position;
    uint64_t doubt_until; /* how far frames that failed their checksum claimed to reach */
    unsigned char *window;
    uint64_t window_start;
    size_t window_size;
} scanner_t;

/* False at the end of the file. */
bool scanner_next(scanner_t *scanner, piece_t *piece);

/* Leaves the descriptor open. */
void scanner_free(scanner_t *scanner);

#endif
