/* Unpacks frames. */
#include "tool/report/reader/payload.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    OBJECT_LIMIT = 1 << 16
};

static bool unpack(payload_t *payload, const frame_t *frame)
{
    const record_header_t *header = &frame->header;
    payload->size = header->payload;
    payload->bytes = heap_resize(NULL, payload->size);
    if ((header->flags & RECORD_ZLIB) != 0) {
        uLongf size = payload->size;
        return uncompress(payload->bytes, &size, frame->stored, header->stored) == Z_OK &&
               size == payload->size;
    }
    if (header->stored != header->payload)
        return false;
    memcpy(payload->bytes, frame->stored, payload->size);
    return true;
}

static bool sections_are_whole(const payload_t *payload)
{
    cursor_t sections = payload_sections(payload);
    for (section_t section; cursor_section(&sections, "", &section);)
        continue;
    return !sections.failed;
}

/* In the process it passes for the application, so that Python's calls need no unwinding. */
static bool is_mpi4py(const object_t *object)
{
    static const char name[] = "/mpi4py/MPI.";
    return object->path_size > 0 &&
           memmem(object->path, object->path_size, name, sizeof(name) - 1) != NULL;
}

static bool read_objects(payload_t *payload)
{
    cursor_t sections = payload_sections(payload);
    section_t section;
    if (!cursor_section(&sections, RECORD_SECTION_OBJECTS, &section) || section.version != 1)
        return true;

    cursor_t *body = &section.body;
    while (body->left > 0 && payload->object_count < OBJECT_LIMIT) {
        cursor_t path = cursor_bytes(body);
        cursor_t build_id = cursor_bytes(body);
        object_t object = {.path = (const char *)path.at,
                           .path_size = path.left,
                           .build_id = build_id.at,
                           .build_id_size = build_id.left};
        object.application = cursor_number(body) == STRATA_OWNER_APPLICATION && !is_mpi4py(&object);
        object.size = cursor_number(body);
        object.modified = cursor_number(body);
        HEAP_PUSH(payload->objects, payload->object_count) = object;
    }
    return !body->failed;
}

bool payload_open(payload_t *payload, const frame_t *frame, symbols_t *symbols)
{
    *payload = (payload_t){.symbols = symbols};
    if (unpack(payload, frame) && sections_are_whole(payload) && read_objects(payload))
        return true;
    payload_close(payload);
    return false;
}

void payload_close(payload_t *payload)
{
    free(payload->bytes);
    free(payload->objects);
    *payload = (payload_t){0};
}

cursor_t payload_sections(const payload_t *payload)
{
    return (cursor_t){.at = payload->bytes, .left = payload->size};
}

const place_t *payload_place(const payload_t *payload, strata_location_t location, const char *call)
{
    if (payload->symbols == NULL || location.object == 0 || location.object > payload->object_count)
        return NULL;
    object_t *object = &payload->objects[location.object - 1];
    if (!object->application && is_mpi4py(object))
        return NULL;
    return symbols_place(payload->symbols, object, location.offset, call);
}
