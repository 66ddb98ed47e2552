/* Keeps a copy of each shared binary's description, since the frame that held it is soon gone. */
#include "tool/report/analyses/shared.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>

typedef struct shared_binary {
    uint64_t key;
    object_t object;
    bool ambiguous; /* two binaries have the key, and a wrong line is worse than none */
} shared_binary_t;

static bool equal_bytes(const void *a, size_t a_size, const void *b, size_t b_size)
{
    return a_size == b_size && (a_size == 0 || memcmp(a, b, a_size) == 0);
}

static bool is_same(const object_t *a, const object_t *b)
{
    return equal_bytes(a->build_id, a->build_id_size, b->build_id, b->build_id_size) &&
           (a->build_id_size > 0 || equal_bytes(a->path, a->path_size, b->path, b->path_size));
}

static void keep(shared_t *shared, const shared_binary_t *binary)
{
    bool added;
    const object_t *object = &binary->object;
    shared_binary_t *kept =
        map_get(&shared->binaries, &binary->key, sizeof(binary->key), sizeof(*kept), &added);
    if (!added) {
        kept->ambiguous |= binary->ambiguous || !is_same(&kept->object, object);
        return;
    }
    *kept = *binary;
    kept->object.path = heap_copy(object->path, object->path_size);
    kept->object.build_id = heap_copy(object->build_id, object->build_id_size);
}

void shared_add(shared_t *shared, const payload_t *event)
{
    cursor_t sections = payload_sections(event);
    for (section_t section; cursor_section(&sections, RECORD_SECTION_SHARED, &section);) {
        uint64_t key = cursor_number(&section.body), object = cursor_number(&section.body);
        if (section.version != 1 || object == 0 || object > event->object_count)
            continue;
        shared->symbols = event->symbols;
        keep(shared, &(shared_binary_t){.key = key, .object = event->objects[object - 1]});
    }
}

void shared_merge(shared_t *into, const shared_t *from)
{
    if (from->symbols != NULL)
        into->symbols = from->symbols;
    for (size_t i = 0; i < from->binaries.count; i++)
        keep(into, map_at(&from->binaries, i));
}

static void archive_binary(archive_t *archive, void *item, void *shared)
{
    shared_binary_t *binary = item;
    ARCHIVE_NUMBER(archive, binary->key);
    ARCHIVE_NUMBER(archive, binary->ambiguous);
    archive_object(archive, &binary->object);
    if (archive->reading)
        keep(shared, binary);
}

void shared_archive(archive_t *archive, shared_t *shared)
{
    archive_map(archive, &shared->binaries, sizeof(shared_binary_t), archive_binary, NULL, shared);
    if (archive->reading)
        shared->symbols = archive->symbols;
}

const place_t *shared_any_place(shared_t *shared, strata_shared_location_t location,
                                const char *call)
{
    uint64_t key = location >> 32;
    shared_binary_t *binary = map_find(&shared->binaries, &key, sizeof(key));
    if (binary == NULL || binary->ambiguous || shared->symbols == NULL)
        return NULL;
    return symbols_place(shared->symbols, &binary->object, location & UINT32_MAX, call);
}

const place_t *shared_place(shared_t *shared, strata_shared_location_t location, const char *call)
{
    const place_t *place = shared_any_place(shared, location, call);
    return place != NULL && place->application ? place : NULL;
}

void shared_free(shared_t *shared)
{
    for (size_t i = 0; i < shared->binaries.count; i++) {
        const shared_binary_t *binary = map_at(&shared->binaries, i);
        free((void *)binary->object.path);
        free((void *)binary->object.build_id);
    }
    map_free(&shared->binaries);
}
