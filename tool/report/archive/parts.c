/* A part is its name, its version, and the bytes of an archive of its own. */
#include "tool/report/archive/parts.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>

static void write_part(archive_t *archive, const part_t *part)
{
    const char *name = part->name;
    archive_t inner = archive_to_write(archive->symbols);
    inner.version = part->version;
    part->archive(&inner, part->state);
    archive_name(archive, &name);
    archive_number(archive, part->version);
    archive_bytes(archive, inner.bytes, archive_count(archive, inner.size));
    archive_free(&inner);
}

static void read_part(archive_t *archive, const part_t *parts, size_t count, bool *seen)
{
    const char *name = NULL;
    archive_name(archive, &name);
    uint64_t version = archive_number(archive, 0);
    cursor_t bytes = cursor_bytes(&archive->rest);
    size_t i = 0;
    while (i < count && strcmp(parts[i].name, name) != 0)
        i++;
    if (i == count || archive_failed(archive))
        return;
    archive->newer |= version > parts[i].version;
    if (!archive_require(archive, !archive->newer && !seen[i]))
        return;
    seen[i] = true;

    archive_t inner = archive_to_read(archive->symbols, bytes.at, bytes.left);
    inner.version = version;
    parts[i].archive(&inner, parts[i].state);
    archive->newer |= inner.newer;
    archive_require(archive, !archive_failed(&inner));
    archive_free(&inner);
}

void archive_parts(archive_t *archive, const part_t *parts, size_t count)
{
    bool *seen = heap_zeroed(count * sizeof(bool));
    size_t stored = archive_count(archive, count);
    for (size_t i = 0; i < stored && !archive_failed(archive); i++) {
        if (archive->reading)
            read_part(archive, parts, count, seen);
        else
            write_part(archive, &parts[i]);
    }
    free(seen);
}
