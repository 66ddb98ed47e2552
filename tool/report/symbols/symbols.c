/* Remembers binaries and addresses, so that each is looked up once however many ranks name it. */
#include "tool/report/symbols/symbols.h"

#include "tool/report/base/heap.h"
#include "tool/report/symbols/source.h"
#include "tool/report/symbols/tail_call.h"

#include <stdlib.h>
#include <string.h>

typedef struct known_binary {
    binary_t binary;
    const char *path;
    bool application;
    bool lacked_line; /* some address had no line */
    bool lacked_unit; /* and no debug information at all */
} known_binary_t;

struct symbols {
    pool_t *pool;
    search_path_t search;
    map_t binaries;  /* of known_binary_t, by identity */
    map_t addresses; /* of pointers to places */
    map_t frames;    /* of arrays of inlined_t */
    map_t names;     /* of symbols, by address */
    map_t places;
};

symbols_t *symbols_create(pool_t *pool, const char *const *folders, size_t folder_count)
{
    symbols_t *symbols = heap_zeroed(sizeof(*symbols));
    symbols->pool = pool;
    symbols->search = (search_path_t){folders, folder_count};
    return symbols;
}

void symbols_free(symbols_t *symbols)
{
    for (size_t i = 0; i < symbols->binaries.count; i++)
        binary_close(&((known_binary_t *)map_at(&symbols->binaries, i))->binary);
    for (size_t i = 0; i < symbols->frames.count; i++)
        free(*(inlined_t **)map_at(&symbols->frames, i));
    map_free(&symbols->binaries);
    map_free(&symbols->frames);
    map_free(&symbols->names);
    map_free(&symbols->addresses);
    map_free(&symbols->places);
    free(symbols);
}

/* Copies of one build, such as those on the disks of many nodes, are one binary. */
static known_binary_t *know_binary(symbols_t *symbols, const object_t *object)
{
    const char *path = pool_bytes(symbols->pool, object->path, object->path_size);
    const uint64_t stamp[] = {(uintptr_t)path, object->size, object->modified};
    bool by_id = object->build_id_size > 0, added;
    known_binary_t *known =
        map_get(&symbols->binaries, by_id ? (const void *)object->build_id : stamp,
                by_id ? object->build_id_size : sizeof(stamp), sizeof(*known), &added);
    if (added) {
        known->path = path;
        known->application = object->application;
        binary_open(&known->binary, object, &symbols->search);
    }
    return known;
}

static known_binary_t *binary_of(symbols_t *symbols, object_t *object)
{
    if (object->known == NULL)
        object->known = know_binary(symbols, object);
    return object->known;
}

const place_t *symbols_intern(symbols_t *symbols, place_t place)
{
    place_t *unique = map_get(&symbols->places, &place, sizeof(place), sizeof(place), NULL);
    *unique = place;
    return unique;
}

static const place_t *complete(symbols_t *symbols, known_binary_t *known, uint64_t offset,
                               place_t place)
{
    /* Of code that is not the user's, the library's name says more than a line. */
    if (!known->application)
        place = (place_t){.function = place.function};
    if (place.file == NULL) {
        place.object = known->path;
        place.offset = offset;
        known->lacked_line = true;
        known->lacked_unit |= !source_covers(&known->binary, offset);
    }
    return symbols_intern(symbols, place);
}

static const place_t *look_up(symbols_t *symbols, known_binary_t *known, uint64_t offset,
                              const char *call)
{
    place_t place = {0};
    if (call[0] == '\0' || !tail_call_place(&known->binary, offset, call, symbols->pool, &place))
        place = source_place(&known->binary, offset, symbols->pool);
    return complete(symbols, known, offset, place);
}

const place_t *symbols_place(symbols_t *symbols, object_t *object, uint64_t offset,
                             const char *call)
{
    const uint64_t key[] = {(uintptr_t)binary_of(symbols, object), offset, (uintptr_t)call};
    const place_t **place =
        map_get(&symbols->addresses, key, sizeof(key), sizeof(const place_t *), NULL);
    if (*place == NULL)
        *place = look_up(symbols, object->known, offset, call);
    return *place;
}

static inlined_t *list_frames(symbols_t *symbols, known_binary_t *known, uint64_t offset,
                              const char *call)
{
    source_frame_t found[DIE_DEPTH_LIMIT + 1] = {0};
    size_t count = source_frames(&known->binary, offset, symbols->pool, found);
    if (call[0] != '\0')
        count += tail_call_place(&known->binary, offset, call, symbols->pool, &found[count].place);
    inlined_t *frames = heap_zeroed((count + 1) * sizeof(*frames));
    for (size_t i = 0; i < count; i++)
        frames[i] =
            (inlined_t){complete(symbols, known, offset, found[i].place), found[i].is_region};
    return frames;
}

const inlined_t *symbols_frames(symbols_t *symbols, object_t *object, uint64_t offset,
                                const char *call)
{
    const uint64_t key[] = {(uintptr_t)binary_of(symbols, object), offset, (uintptr_t)call};
    inlined_t **frames = map_get(&symbols->frames, key, sizeof(key), sizeof(inlined_t *), NULL);
    if (*frames == NULL)
        *frames = list_frames(symbols, object->known, offset, call);
    return *frames;
}

const char *symbols_symbol(symbols_t *symbols, object_t *object, uint64_t offset)
{
    const uint64_t key[] = {(uintptr_t)binary_of(symbols, object), offset};
    bool added;
    const char **known = map_get(&symbols->names, key, sizeof(key), sizeof(const char *), &added);
    const char *name =
        added ? symbol_table_public_name(&object->known->binary.table, offset) : NULL;
    if (name != NULL)
        *known = pool_text(symbols->pool, name);
    return *known;
}

pool_t *symbols_pool(const symbols_t *symbols)
{
    return symbols->pool;
}

static const char *note_on(const known_binary_t *known, pool_t *pool)
{
    const binary_t *binary = &known->binary;
    if (!known->lacked_unit)
        return pool_format(pool,
                           "some calls in %s have no sure line, as the compiler merged code or the "
                           "linker discarded some",
                           known->path);
    if (binary->dwarf != NULL)
        return pool_format(pool, "parts of %s have no debug information: compile them with -g",
                           known->path);
    if (binary->stale_debug_file != NULL)
        return pool_format(pool, "no lines for %s: its debug file %s is of another build",
                           known->path, binary->stale_debug_file);
    if (binary->code.elf != NULL)
        return pool_format(pool, "%s has no debug information: build it with -g to see lines",
                           known->path);

    const char *why = binary->error != 0
                          ? pool_format(pool, "cannot be read (%s)", strerror(binary->error))
                          : "has been rebuilt or changed since the run";
    return pool_format(pool,
                       "no lines for %s: it %s; --symbols FOLDER finds a copy of the one that ran",
                       known->path, why);
}

const char **symbols_notes(const symbols_t *symbols, size_t *count)
{
    const char **notes = NULL;
    *count = 0;
    for (size_t i = 0; i < symbols->binaries.count; i++) {
        const known_binary_t *known = map_at(&symbols->binaries, i);
        if (known->application && known->lacked_line)
            HEAP_PUSH(notes, *count) = note_on(known, symbols->pool);
    }
    return notes;
}

static int compare_text(const char *a, const char *b)
{
    return strcmp(a != NULL ? a : "", b != NULL ? b : "");
}

int place_compare(const place_t *a, const place_t *b)
{
    if (a == NULL || b == NULL)
        return ORDER(a == NULL, b == NULL);
    int order = compare_text(a->file, b->file);
    order = order != 0 ? order : ORDER(a->line, b->line);
    order = order != 0 ? order : compare_text(a->function, b->function);
    order = order != 0 ? order : compare_text(a->object, b->object);
    return order != 0 ? order : ORDER(a->offset, b->offset);
}
