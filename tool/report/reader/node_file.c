/* Keeps the frames of a node's file that still stand. */
#include "tool/report/reader/node_file.h"

#include "record/packer.h"
#include "tool/report/base/heap.h"
#include "tool/report/base/regular_file.h"
#include "tool/report/reader/scanner.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static trail_t *trail_of(node_file_t *file, const record_header_t *header)
{
    const uint64_t key[] = {header->job, header->process};
    trail_t *trail = map_get(&file->trails, key, sizeof(key), sizeof(*trail), NULL);
    trail->job = header->job;
    return trail;
}

static frame_t frame_copy(const node_file_t *file, const piece_t *piece)
{
    return (frame_t){piece->header, heap_copy(piece->stored, piece->header.stored), file->commons};
}

static void keep_snapshot(const node_file_t *file, trail_t *trail, const piece_t *piece)
{
    for (size_t i = 0; i < TRAIL_SNAPSHOTS; i++) {
        const frame_t *kept = &trail->snapshots[i];
        if (kept->stored != NULL && kept->header.sequence >= piece->header.sequence)
            continue;
        free(trail->snapshots[TRAIL_SNAPSHOTS - 1].stored);
        for (size_t k = TRAIL_SNAPSHOTS - 1; k > i; k--)
            trail->snapshots[k] = trail->snapshots[k - 1];
        trail->snapshots[i] = frame_copy(file, piece);
        return;
    }
}

/* Kinds of frame that a later release adds are skipped. */
static void keep_frame(node_file_t *file, const piece_t *piece)
{
    record_kind_t kind = piece->header.kind;
    if (kind == RECORD_EVENT) {
        trail_t *trail = trail_of(file, &piece->header);
        HEAP_PUSH(trail->events, trail->event_count) = frame_copy(file, piece);
    } else if (kind == RECORD_SNAPSHOT || kind == RECORD_SLOT) {
        trail_t *trail = trail_of(file, &piece->header);
        trail->sound_slots += kind == RECORD_SLOT;
        keep_snapshot(file, trail, piece);
    } else if (kind == RECORD_COMMON && piece->header.payload > RECORD_COMMON_LIMIT) {
        file->damage.bytes += piece->size;
    } else if (kind == RECORD_COMMON) {
        commons_add(file->commons, frame_copy(file, piece));
    }
}

static void count_torn_slot(node_file_t *file, const piece_t *slot)
{
    trail_t *trail = trail_of(file, &slot->header);
    trail->torn_slots++;
    trail->torn_bytes += slot->size;
}

/* An event may hold a finding, so its loss always counts. */
static damage_t *account_for(node_file_t *file, const piece_t *piece)
{
    record_kind_t kind = piece->header.kind;
    if (!piece->interrupted || kind == RECORD_EVENT)
        return &file->damage;
    file->interruptions++;
    if (kind == RECORD_SNAPSHOT || kind == RECORD_SLOT)
        return &trail_of(file, &piece->header)->interrupted;
    return &file->interrupted;
}

static void take_piece(node_file_t *file, const piece_t *piece)
{
    if (piece->kind == PIECE_SOUND)
        keep_frame(file, piece);
    else if (piece->kind == PIECE_SPOILED && piece->header.kind == RECORD_SLOT)
        count_torn_slot(file, piece);
    else if (piece->kind == PIECE_NEWER)
        file->damage.newer_format = piece->format;
    else if (piece->kind == PIECE_OVERSIZED)
        file->damage.oversized++;
    else if (piece->kind == PIECE_UNFINISHED)
        account_for(file, piece)->cut_bytes += piece->size;
    else
        account_for(file, piece)->bytes += piece->size;
}

/* A live process may have overwritten a slot since the file's size was taken, and have added the
 * common records for it beyond that size. */
static void take_late_commons(node_file_t *file, scanner_t *scanner, uint64_t from)
{
    struct stat status;
    if (fstat(scanner->fd, &status) != 0 || (uint64_t)status.st_size <= scanner->size)
        return;
    scanner->position = from;
    scanner->size = (uint64_t)status.st_size;
    for (piece_t piece; scanner_next(scanner, &piece);)
        if (piece.kind == PIECE_SOUND && piece.header.kind == RECORD_COMMON)
            keep_frame(file, &piece);
}

node_file_t node_file_read(const char *path)
{
    node_file_t file = {.commons = heap_zeroed(sizeof(commons_t))};
    struct stat status;
    int fd = regular_file_open(path, &status);
    if (fd < 0) {
        file.damage.error = errno;
        return file;
    }

    scanner_t scanner = {.fd = fd, .size = (uint64_t)status.st_size};
    uint64_t unfinished = 0;
    for (piece_t piece; scanner_next(&scanner, &piece);) {
        take_piece(&file, &piece);
        unfinished = piece.kind == PIECE_UNFINISHED ? piece.size : 0;
    }
    take_late_commons(&file, &scanner, scanner.size - unfinished);
    file.damage.error = scanner.error;
    file.damage.empty = status.st_size == 0;
    file.modified = status.st_mtime;
    scanner_free(&scanner);
    close(fd);
    return file;
}

void node_file_free(node_file_t *file)
{
    for (size_t i = 0; i < file->trails.count; i++) {
        trail_t *trail = map_at(&file->trails, i);
        for (size_t k = 0; k < TRAIL_SNAPSHOTS; k++)
            free(trail->snapshots[k].stored);
        for (size_t k = 0; k < trail->event_count; k++)
            free(trail->events[k].stored);
        free(trail->events);
    }
    map_free(&file->trails);
    commons_free(file->commons);
    free(file->commons);
}
