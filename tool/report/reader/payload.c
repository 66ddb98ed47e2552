/* Unpacks frames. */
#include "tool/report/reader/payload.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>

enum {
    OBJECT_LIMIT = 1 << 16,
    WEIGHT_LIMIT = 2 * RECORD_PAYLOAD_LIMIT, /* of the memos, which last as long as a process */
};

/* The start of a section, and what was made of it. */
typedef struct decoded {
    const common_kind_t *kind;
    unsigned char *bytes;
    size_t used; /* of the section's own body */
    bool failed;
    void *value;
} decoded_t;

typedef struct objects {
    object_t *items;
    size_t count;
} objects_t;

static void decoded_free(void *memo)
{
    decoded_t *decoded = memo;
    if (decoded->kind->free != NULL)
        decoded->kind->free(decoded->value);
    free(decoded->value);
    free(decoded->bytes);
}

/* `record` is NULL if the section is whole. */
static void decode(decoded_t *decoded, const payload_t *payload, const frame_t *record,
                   cursor_t body, void *context)
{
    size_t size = record != NULL ? record->header.payload : body.left;
    decoded->bytes = record != NULL ? frame_unpack(record, &payload->commons->unpacker)
                                    : heap_copy(body.at, body.left);
    decoded->value = heap_zeroed(decoded->kind->size);
    payload->commons->weight += size;
    cursor_t bytes = {.at = decoded->bytes, .left = size, .failed = decoded->bytes == NULL};
    if (!bytes.failed)
        decoded->kind->decode(decoded->value, &bytes, payload, context);
    decoded->used = record != NULL ? 0 : size - bytes.left;
    decoded->failed = bytes.failed;
}

void *payload_common(const payload_t *payload, section_t *section, const common_kind_t *kind,
                     void *context)
{
    static const memo_kind_t scopes = {1, NULL}, starts = {sizeof(decoded_t), decoded_free};
    commons_t *commons = payload->commons;
    cursor_t *body = &section->body;
    const uint64_t key[] = {(uintptr_t)kind, (uintptr_t)payload->objects, section->common};
    const frame_t *record = section->common != 0 ? commons_find(commons, section->common) : NULL;
    if (section->common != 0 && record == NULL)
        return NULL;

    if (commons->weight > WEIGHT_LIMIT) {
        *body = (cursor_t){.at = body->at, .failed = true};
        return NULL;
    }

    /* Where the start of a whole section ends is not known yet, so all of it is the key. */
    bool added;
    decoded_t *decoded;
    if (record != NULL) {
        decoded = commons_memo(commons, &starts, NULL, key, sizeof(key), &added);
    } else {
        const void *scope = commons_memo(commons, &scopes, NULL, key, sizeof(key), &added);
        decoded = commons_memo(commons, &starts, scope, body->at, body->left, &added);
    }
    if (added) {
        decoded->kind = kind;
        decode(decoded, payload, record, *body, context);
    }
    *body = (cursor_t){body->at + decoded->used, decoded->failed ? 0 : body->left - decoded->used,
                       decoded->failed};
    return decoded->value;
}

static bool survey_sections(payload_t *payload)
{
    cursor_t sections = payload_sections(payload);
    for (section_t section; cursor_next_section(&sections, &section);)
        if (section.common != 0 && commons_find(payload->commons, section.common) == NULL)
            payload->lacks_common = true;
    return !sections.failed;
}

/* In the process it passes for the application, so that Python's calls need no unwinding. */
static bool is_mpi4py(const object_t *object)
{
    static const char name[] = "/mpi4py/MPI.";
    return object->path_size > 0 &&
           memmem(object->path, object->path_size, name, sizeof(name) - 1) != NULL;
}

static void decode_objects(void *common, cursor_t *body, const payload_t *payload, void *context)
{
    (void)payload;
    (void)context;
    objects_t *objects = common;
    while (body->left > 0 && objects->count < OBJECT_LIMIT) {
        cursor_t path = cursor_bytes(body);
        cursor_t build_id = cursor_bytes(body);
        object_t object = {.path = (const char *)path.at,
                           .path_size = path.left,
                           .build_id = build_id.at,
                           .build_id_size = build_id.left};
        object.application = cursor_number(body) == STRATA_OWNER_APPLICATION && !is_mpi4py(&object);
        object.size = cursor_number(body);
        object.modified = cursor_number(body);
        HEAP_PUSH(objects->items, objects->count) = object;
    }
}

static void free_objects(void *common)
{
    free(((objects_t *)common)->items);
}

static bool read_objects(payload_t *payload)
{
    static const common_kind_t kind = {sizeof(objects_t), decode_objects, free_objects};
    cursor_t sections = payload_sections(payload);
    section_t section;
    if (!cursor_section(&sections, RECORD_SECTION_OBJECTS, &section) || section.version != 1)
        return true;
    const objects_t *objects = payload_common(payload, &section, &kind, NULL);
    if (objects != NULL) {
        payload->objects = objects->items;
        payload->object_count = objects->count;
    }
    return !section.body.failed;
}

bool payload_open(payload_t *payload, const frame_t *frame, symbols_t *symbols)
{
    *payload = (payload_t){.bytes = frame_unpack(frame, &frame->commons->unpacker),
                           .size = frame->header.payload,
                           .symbols = symbols,
                           .commons = frame->commons};
    if (payload->bytes != NULL && survey_sections(payload) && read_objects(payload))
        return true;
    payload_close(payload);
    return false;
}

void payload_close(payload_t *payload)
{
    free(payload->bytes);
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
