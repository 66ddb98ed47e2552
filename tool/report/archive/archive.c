/* The encoding of an archive: numbers are LEB128, and a string or a place is spelt out where it
 * first comes and is a number after that. */
#include "tool/report/archive/archive.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>

enum {
    NUMBER_SIZE = 10,
    REFERS_TO_NULL = 0,
    REFERS_TO_NEW,
    REFERS_TO_FIRST,
};

archive_t archive_to_write(symbols_t *symbols)
{
    return (archive_t){.symbols = symbols};
}

archive_t archive_to_read(symbols_t *symbols, const void *bytes, size_t size)
{
    return (archive_t){.reading = true, .symbols = symbols, .rest = {.at = bytes, .left = size}};
}

void archive_free(archive_t *archive)
{
    free(archive->bytes);
    map_free(&archive->numbers);
    free((void *)archive->texts);
    free((void *)archive->places);
}

bool archive_require(archive_t *archive, bool sound)
{
    if (!sound && archive->reading) {
        archive->rest.failed = true;
        archive->rest.left = 0;
    }
    return !archive_failed(archive);
}

static unsigned char *room_for(archive_t *archive, size_t size)
{
    if (archive->bytes == NULL || archive->capacity - archive->size < size) {
        archive->capacity = 2 * (archive->size + size);
        archive->bytes = heap_resize(archive->bytes, archive->capacity);
    }
    return archive->bytes + archive->size;
}

uint64_t archive_number(archive_t *archive, uint64_t value)
{
    if (archive->reading)
        return cursor_number(&archive->rest);
    unsigned char *at = room_for(archive, NUMBER_SIZE);
    uint64_t rest = value;
    for (; rest >= 0x80; rest >>= 7)
        *at++ = (unsigned char)(rest | 0x80);
    *at++ = (unsigned char)rest;
    archive->size = (size_t)(at - archive->bytes);
    return value;
}

uint64_t archive_below(archive_t *archive, uint64_t value, uint64_t limit)
{
    value = archive_number(archive, value);
    return archive_require(archive, value < limit) ? value : 0;
}

int64_t archive_signed(archive_t *archive, int64_t value)
{
    uint64_t doubled = (uint64_t)value << 1;
    uint64_t folded = archive_number(archive, value < 0 ? ~doubled : doubled);
    return (int64_t)(folded & 1 ? ~(folded >> 1) : folded >> 1);
}

void archive_bytes(archive_t *archive, void *bytes, size_t size)
{
    if (size == 0)
        return;
    if (!archive->reading) {
        memcpy(room_for(archive, size), bytes, size);
        archive->size += size;
    } else if (archive_require(archive, size <= archive->rest.left)) {
        memcpy(bytes, archive->rest.at, size);
        archive->rest.at += size;
        archive->rest.left -= size;
    } else {
        memset(bytes, 0, size);
    }
}

/* With the sign and the exponent first, whole numbers end in zeros, which take no room. */
void archive_double(archive_t *archive, double *value)
{
    uint64_t bits;
    memcpy(&bits, value, sizeof(bits));
    bits = __builtin_bswap64(archive_number(archive, __builtin_bswap64(bits)));
    memcpy(value, &bits, sizeof(bits));
}

/* Returns whether the thing has to be spelt out now. Otherwise it is in `*thing`. */
static bool refer(archive_t *archive, const void **thing, const void *const *known, size_t *count)
{
    if (archive->reading) {
        uint64_t reference = archive_below(archive, 0, REFERS_TO_FIRST + *count);
        *thing = reference >= REFERS_TO_FIRST ? known[reference - REFERS_TO_FIRST] : NULL;
        return reference == REFERS_TO_NEW;
    }
    if (*thing == NULL) {
        archive_number(archive, REFERS_TO_NULL);
        return false;
    }
    bool added;
    size_t *number = map_get(&archive->numbers, thing, sizeof(*thing), sizeof(*number), &added);
    if (added)
        *number = (*count)++;
    archive_number(archive, added ? REFERS_TO_NEW : REFERS_TO_FIRST + *number);
    return added;
}

void archive_text(archive_t *archive, const char **text)
{
    const void *thing = *text;
    bool is_new = refer(archive, &thing, archive->texts, &archive->text_count);
    if (is_new && archive->reading) {
        thing = cursor_text(&archive->rest, symbols_pool(archive->symbols));
        HEAP_PUSH(archive->texts, archive->text_count) = thing;
    } else if (is_new && thing != NULL) {
        archive_bytes(archive, (void *)thing, archive_number(archive, strlen(thing)));
    }
    *text = thing;
}

void archive_name(archive_t *archive, const char **text)
{
    archive_text(archive, text);
    if (!archive_require(archive, *text != NULL))
        *text = pool_text(symbols_pool(archive->symbols), "");
}

void archive_place(archive_t *archive, const place_t **place)
{
    const void *thing = *place;
    if (refer(archive, &thing, archive->places, &archive->place_count)) {
        place_t fields = thing != NULL ? *(const place_t *)thing : (place_t){0};
        archive_text(archive, &fields.function);
        archive_text(archive, &fields.file);
        archive_text(archive, &fields.object);
        ARCHIVE_NUMBER(archive, fields.offset);
        ARCHIVE_NUMBER(archive, fields.line);
        ARCHIVE_NUMBER(archive, fields.application);
        archive_text(archive, &fields.source);
        ARCHIVE_NUMBER(archive, fields.built);
        ARCHIVE_NUMBER(archive, fields.build);
        if (archive->reading) {
            thing = symbols_intern(archive->symbols, fields);
            HEAP_PUSH(archive->places, archive->place_count) = thing;
        }
    }
    *place = thing;
}

static const void *archive_span(archive_t *archive, const void *bytes, size_t *size)
{
    if (!archive->reading) {
        archive_bytes(archive, (void *)bytes, archive_number(archive, *size));
        return bytes;
    }
    cursor_t span = cursor_bytes(&archive->rest);
    *size = span.left;
    return span.at;
}

void archive_object(archive_t *archive, object_t *object)
{
    object->path = archive_span(archive, object->path, &object->path_size);
    object->build_id = archive_span(archive, object->build_id, &object->build_id_size);
    ARCHIVE_NUMBER(archive, object->size);
    ARCHIVE_NUMBER(archive, object->modified);
    ARCHIVE_NUMBER(archive, object->application);
}

void archive_rank(archive_t *archive, uint32_t *rank)
{
    *rank = (uint32_t)archive_below(archive, (uint32_t)(*rank + 1), (uint64_t)INT32_MAX + 1) - 1;
}

/* A range is its distance from the first rank that it could hold, and its length less one. */
static void archive_range(archive_t *archive, void *item, void *context)
{
    rank_range_t *range = item;
    uint64_t *least = context;
    uint64_t first = *least + archive_below(archive, range->first - *least, INT32_MAX);
    uint64_t last = first + archive_below(archive, range->last - range->first, INT32_MAX);
    if (archive_require(archive, last < INT32_MAX))
        *range = (rank_range_t){(uint32_t)first, (uint32_t)last};
    *least = last + 2;
}

void archive_ranks(archive_t *archive, ranks_t *ranks)
{
    ARCHIVE_ARRAY(archive, ranks->ranges, ranks->count, archive_range, &(uint64_t){0});
    if (archive_failed(archive))
        ranks_free(ranks);
}

size_t archive_count(archive_t *archive, size_t count)
{
    count = archive_number(archive, count);
    return archive_require(archive, count <= archive->rest.left) ? count : 0;
}

void *archive_array(archive_t *archive, void *items, size_t *count, size_t item_size,
                    archive_item_t *item, void *context)
{
    size_t total = archive_count(archive, *count);
    for (size_t i = 0; i < total && !archive_failed(archive); i++) {
        if (archive->reading) {
            items = heap_grow(items, (*count)++, item_size);
            memset((char *)items + i * item_size, 0, item_size);
        }
        item(archive, (char *)items + i * item_size, context);
    }
    return items;
}

void archive_map(archive_t *archive, map_t *map, size_t value_size, archive_item_t *item,
                 archive_item_t *keep, void *context)
{
    size_t total = archive_count(archive, map->count);
    if (!archive->reading) {
        for (size_t i = 0; i < total; i++)
            item(archive, map_at(map, i), context);
        return;
    }
    void *value = heap_zeroed(value_size);
    for (size_t i = 0; i < total && !archive_failed(archive); i++) {
        item(archive, memset(value, 0, value_size), context);
        if (keep != NULL)
            keep(archive, value, context);
    }
    free(value);
}
