/* Frames of a summary have their number as the sequence, and its whole size as the process. */
#include "tool/report/run/summary_file.h"

#include "tool/report/base/heap.h"
#include "tool/report/base/regular_file.h"
#include "tool/report/reader/scanner.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

enum {
    SLICE = 1 << 20,
    MOST_RATIO = 64, /* of compression, so that a small file cannot claim much memory */
};

static bool take_frame(summary_file_t *file, const piece_t *piece, uint64_t *whole)
{
    const record_header_t *header = &piece->header;
    if (piece->kind != PIECE_SOUND || header->kind != RECORD_SUMMARY ||
        file->size != ((uint64_t)header->sequence - 1) * SLICE || header->payload > SLICE ||
        header->payload > (uint64_t)header->body * MOST_RATIO ||
        (file->size > 0 && header->process != *whole))
        return false;
    *whole = header->process;
    file->bytes = heap_resize(file->bytes, file->size + header->payload);
    uLongf size = header->payload;
    if (uncompress(file->bytes + file->size, &size, piece->stored, header->stored) != Z_OK)
        return false;
    file->size += size;
    return size == header->payload;
}

static void read_frames(summary_file_t *file, scanner_t *scanner)
{
    uint64_t whole = 0;
    piece_t piece;
    bool sound = true;
    while (sound && scanner_next(scanner, &piece))
        sound = take_frame(file, &piece, &whole);
    file->damage.error = scanner->error;
    file->damage.empty = scanner->size == 0;
    if (sound && file->size == whole)
        return;
    if (sound || piece.kind == PIECE_UNFINISHED)
        file->damage.cut_bytes = scanner->size;
    else if (piece.kind == PIECE_NEWER)
        file->damage.newer_format = piece.format;
    else
        file->damage.bytes = scanner->size;
    free(file->bytes);
    file->bytes = NULL;
}

summary_file_t summary_file_read(const char *directory, const char *name)
{
    struct stat status;
    char *path = heap_format("%s/%s", directory, name);
    int fd = regular_file_open(path, &status);
    summary_file_t file = {.exists = fd >= 0 || (errno != ENOENT && errno != ENOTDIR),
                           .damage.error = fd < 0 ? errno : 0};
    free(path);
    if (fd < 0)
        return file;
    scanner_t scanner = {.fd = fd, .size = (uint64_t)status.st_size};
    read_frames(&file, &scanner);
    scanner_free(&scanner);
    close(fd);
    return file;
}

static bool write_frames(FILE *out, const unsigned char *bytes, size_t size)
{
    uLongf room = compressBound(SLICE);
    unsigned char *frame = heap_zeroed(RECORD_HEADER_SIZE + room);
    bool written = true;
    for (size_t at = 0; at < size && written; at += SLICE) {
        uLongf stored = room, payload = MIN((size_t)SLICE, size - at);
        if (compress2(frame + RECORD_HEADER_SIZE, &stored, bytes + at, payload, 1) != Z_OK)
            heap_exhausted();
        record_header_t header = {.kind = RECORD_SUMMARY,
                                  .flags = RECORD_ZLIB,
                                  .process = size,
                                  .sequence = (uint32_t)(at / SLICE + 1),
                                  .body = (uint32_t)MAX(stored, howmany(payload, MOST_RATIO)),
                                  .stored = (uint32_t)stored,
                                  .payload = (uint32_t)payload};
        written = fwrite(frame, record_frame_seal(frame, &header, crc32), 1, out) == 1;
    }
    free(frame);
    return written && fflush(out) == 0 && fsync(fileno(out)) == 0;
}

/* A merge that is killed leaves at most the draft, which the next one replaces. */
int summary_file_write(const char *directory, const char *name, const void *bytes, size_t size)
{
    char *path = heap_format("%s/%s", directory, name);
    char *draft = heap_format("%s.part", path);
    unlink(draft);
    FILE *out = fopen(draft, "wxe");
    int error = out != NULL && write_frames(out, bytes, size) ? 0 : errno;
    if (out != NULL && fclose(out) != 0 && error == 0)
        error = errno;
    if (error == 0 && rename(draft, path) != 0)
        error = errno;
    if (error != 0 && out != NULL)
        unlink(draft);
    free(draft);
    free(path);
    return error;
}
