/* Reads a node's file with the report's reader, but keeps the frames that no longer stand too. */
#include "bench/simulator/recording.h"

#include "tool/report/base/heap.h"
#include "tool/report/base/regular_file.h"
#include "tool/report/reader/process.h"
#include "tool/report/reader/scanner.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cursor_t keep(cursor_t bytes, pool_t *pool)
{
    return (cursor_t){.at = pool_intern(pool, bytes.at, bytes.left), .left = bytes.left};
}

static cursor_t keep_common(commons_t *commons, uint64_t key, pool_t *pool)
{
    const frame_t *frame = key != 0 ? commons_find(commons, key) : NULL;
    unsigned char *bytes = frame != NULL ? frame_unpack(frame, &commons->unpacker) : NULL;
    if (bytes == NULL)
        return (cursor_t){0};
    cursor_t kept = keep((cursor_t){.at = bytes, .left = frame->header.payload}, pool);
    free(bytes);
    return kept;
}

static recorded_frame_t keep_frame(const frame_t *frame, const payload_t *payload, pool_t *pool)
{
    recorded_frame_t kept = {.header = frame->header};
    cursor_t sections = payload_sections(payload);
    for (section_t section; cursor_next_section(&sections, &section);)
        HEAP_PUSH(kept.sections, kept.section_count) = (recorded_section_t){
            pool_bytes(pool, section.name.at, section.name.left), section.version, section.layer,
            keep_common(frame->commons, section.common, pool), keep(section.body, pool)};
    return kept;
}

static void add_frame(recording_t *recording, const node_file_t *file, const frame_t *frame)
{
    const uint64_t key[] = {frame->header.job, frame->header.process};
    const trail_t *trail = map_find(&file->trails, key, sizeof(key));
    process_t writer;
    payload_t payload;
    if (trail == NULL || trail->snapshots[0].stored == NULL ||
        !process_open(&writer, frame->header.kind == RECORD_EVENT ? &trail->snapshots[0] : frame,
                      NULL, &recording->pool))
        return;
    if (writer.rank < PARTS && payload_open(&payload, frame, NULL)) {
        recorded_frame_t kept = keep_frame(frame, &payload, &recording->pool);
        kept.process = writer.record;
        HEAP_PUSH(recording->parts[writer.rank].frames, recording->parts[writer.rank].count) = kept;
        payload_close(&payload);
    }
    process_close(&writer);
}

static int by_sequence(const void *a, const void *b)
{
    return ORDER(((const recorded_frame_t *)a)->header.sequence,
                 ((const recorded_frame_t *)b)->header.sequence);
}

const char *recording_load(recording_t *recording, const char *node_file)
{
    struct stat status;
    scanner_t scanner = {.fd = regular_file_open(node_file, &status)};
    if (scanner.fd < 0)
        return strerror(errno);
    scanner.size = (uint64_t)status.st_size;
    node_file_t file = node_file_read(node_file);
    for (piece_t piece; scanner_next(&scanner, &piece);)
        if (piece.kind == PIECE_SOUND && piece.header.kind != RECORD_COMMON)
            add_frame(recording, &file,
                      &(frame_t){piece.header, (unsigned char *)piece.stored, file.commons});
    node_file_free(&file);
    scanner_free(&scanner);
    close(scanner.fd);

    for (part_t *part = recording->parts; part < recording->parts + PARTS; part++) {
        if (part->count == 0)
            return "a rank of the recorded program is missing";
        heap_sort(part->frames, part->count, sizeof(recorded_frame_t), by_sequence);
    }
    return NULL;
}

void recording_free(recording_t *recording)
{
    for (part_t *part = recording->parts; part < recording->parts + PARTS; part++) {
        for (size_t i = 0; i < part->count; i++)
            free(part->frames[i].sections);
        free(part->frames);
    }
    pool_free(&recording->pool);
}
