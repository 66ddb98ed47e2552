/* Finds the frames of a file, and finds its way back to them after damage. */
#include "tool/report/reader/scanner.h"

#include "tool/report/base/heap.h"

#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

enum {
    MAGIC_SIZE = sizeof(RECORD_MAGIC) - 1,
    PAGE = 4096, /* all sizes of pages are multiples of it */
    SEARCH_STEP = 16 << 10,
    READ_AHEAD = 256 << 10,
};

/* The bytes must lie within the file's size. They are read and not mapped, since a live job may
 * overwrite a slot between its checksum and its use. */
static const unsigned char *view(scanner_t *scanner, uint64_t offset, size_t size)
{
    if (scanner->window != NULL && offset >= scanner->window_start &&
        offset + size <= scanner->window_start + scanner->window_size)
        return scanner->window + (offset - scanner->window_start);

    size = MIN(MAX(size, (size_t)READ_AHEAD), scanner->size - offset);
    scanner->window = heap_resize(scanner->window, size);
    scanner->window_start = offset;
    scanner->window_size = size;
    size_t done = 0;
    while (done < size) {
        ssize_t got =
            pread(scanner->fd, scanner->window + done, size - done, (off_t)(offset + done));
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            scanner->error = errno;
        if (got <= 0)
            break;
        done += (size_t)got;
    }
    memset(scanner->window + done, 0, size - done);
    return scanner->window;
}

static uint64_t field(const unsigned char *header, size_t at, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, header + at, size);
    return le64toh(value);
}

static bool header_is_at(scanner_t *scanner, uint64_t offset)
{
    if (scanner->size - offset < RECORD_HEADER_SIZE)
        return false;
    const unsigned char *bytes = view(scanner, offset, RECORD_HEADER_SIZE);
    return memcmp(bytes, RECORD_MAGIC, MAGIC_SIZE) == 0 &&
           crc32(0, bytes, RECORD_AT_HEADER_CRC) == field(bytes, RECORD_AT_HEADER_CRC, 4);
}

/* The offset of the first sound header that starts in [from, to), or else `to`. */
static uint64_t find_header(scanner_t *scanner, uint64_t from, uint64_t to)
{
    while (from < to && scanner->size - from >= RECORD_HEADER_SIZE) {
        size_t size = MIN((uint64_t)SEARCH_STEP, MIN(to + MAGIC_SIZE - 1, scanner->size) - from);
        const unsigned char *bytes = view(scanner, from, size);
        const unsigned char *magic = memmem(bytes, size, RECORD_MAGIC, MAGIC_SIZE);
        if (magic == NULL) {
            from += size - (MAGIC_SIZE - 1);
            continue;
        }
        from += (uint64_t)(magic - bytes);
        if (header_is_at(scanner, from))
            return from;
        from++;
    }
    return to;
}

static void read_garbage(scanner_t *scanner, piece_t *piece)
{
    uint64_t start = scanner->position;
    piece->size = find_header(scanner, start + 1, scanner->size) - start;

    size_t compared = MIN(piece->size, (uint64_t)MAGIC_SIZE);
    bool begun = piece->size < RECORD_HEADER_SIZE &&
                 memcmp(view(scanner, start, compared), RECORD_MAGIC, compared) == 0;
    uint64_t end = start + piece->size;
    piece->kind = begun && end == scanner->size ? PIECE_UNFINISHED : PIECE_GARBAGE;
    piece->interrupted = begun && end % PAGE == 0;
}

/* Returns the checksum that the body should have. */
static uint64_t read_header(scanner_t *scanner, piece_t *piece)
{
    const unsigned char *bytes = view(scanner, scanner->position, RECORD_HEADER_SIZE);
    piece->format = (unsigned)field(bytes, RECORD_AT_FORMAT, 2);
    piece->header = (record_header_t){
        .kind = (record_kind_t)field(bytes, RECORD_AT_KIND, 1),
        .flags = (unsigned)field(bytes, RECORD_AT_FLAGS, 1),
        .job = field(bytes, RECORD_AT_JOB, 8),
        .process = field(bytes, RECORD_AT_PROCESS, 8),
        .sequence = (uint32_t)field(bytes, RECORD_AT_SEQUENCE, 4),
        .body = (uint32_t)field(bytes, RECORD_AT_BODY, 4),
        .stored = (uint32_t)field(bytes, RECORD_AT_STORED, 4),
        .payload = (uint32_t)field(bytes, RECORD_AT_PAYLOAD, 4),
    };
    return field(bytes, RECORD_AT_BODY_CRC, 4);
}

static void read_body(scanner_t *scanner, piece_t *piece, uint64_t crc)
{
    uint32_t size = piece->header.body;
    uint64_t body = scanner->position + RECORD_HEADER_SIZE;
    uint64_t end = MIN(body + size, scanner->size);
    bool whole = end == body + size;

    /* A frame that a full disk cut short has other frames where its body should be. Looking for
     * them first, once a checksum has failed, keeps a file of many such frames linear to read. */
    bool cut = scanner->position < scanner->doubt_until && find_header(scanner, body, end) < end;
    if (whole && !cut) {
        piece->stored = view(scanner, body, size);
        if (crc32(0, piece->stored, size) == crc && piece->header.stored <= size) {
            piece->kind = PIECE_SOUND;
            piece->size = end - scanner->position;
            return;
        }
        scanner->doubt_until = MAX(scanner->doubt_until, end);
    }

    uint64_t next = find_header(scanner, scanner->position + 1, end);
    piece->size = next - scanner->position;
    piece->interrupted = (next < end || !whole) && next % PAGE == 0;
    if (next < end)
        piece->kind = PIECE_GARBAGE;
    else
        piece->kind = whole ? PIECE_SPOILED : PIECE_UNFINISHED;
}

static void read_frame(scanner_t *scanner, piece_t *piece)
{
    uint64_t crc = read_header(scanner, piece);
    bool oversized =
        piece->header.body > RECORD_PAYLOAD_LIMIT || piece->header.payload > RECORD_PAYLOAD_LIMIT;
    if (piece->format == RECORD_FORMAT && !oversized) {
        read_body(scanner, piece, crc);
        return;
    }
    /* Its lengths mean nothing here, so it ends where the next frame starts. */
    read_garbage(scanner, piece);
    if (piece->format >= RECORD_FORMAT)
        piece->kind = piece->format > RECORD_FORMAT ? PIECE_NEWER : PIECE_OVERSIZED;
}

/* Overwriting a slot changes neither its owner nor its size, so even a header that is half old and
 * half new tells whose slot it is. */
static void recognise_torn_header(scanner_t *scanner, piece_t *piece)
{
    if (piece->size < RECORD_HEADER_SIZE)
        return;
    read_header(scanner, piece);
    if (piece->header.kind == RECORD_SLOT && piece->header.body == piece->size - RECORD_HEADER_SIZE)
        piece->kind = PIECE_SPOILED;
}

bool scanner_next(scanner_t *scanner, piece_t *piece)
{
    if (scanner->position >= scanner->size)
        return false;
    *piece = (piece_t){0};
    if (header_is_at(scanner, scanner->position)) {
        read_frame(scanner, piece);
    } else {
        read_garbage(scanner, piece);
        recognise_torn_header(scanner, piece);
    }
    scanner->position += piece->size;
    return true;
}

void scanner_free(scanner_t *scanner)
{
    free(scanner->window);
}
