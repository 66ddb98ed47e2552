/* Keeps what the report needs to find a binary again, in a list that only grows, so that a signal
 * handler can read it. */
#include "core/run/objects.h"

#include "core/loader/mapped.h"
#include "core/loader/owner.h"
#include "record/launch.h"
#include "record/scratch.h"
#include "record/writer.h"

#include <locale.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <strata/maps.h>
#include <strata/peril.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>

enum {
    BUILD_ID_MAX = 64,
    MARK_MAX = 128,
};

typedef struct object {
    struct object *older;
    uintptr_t base;
    uintptr_t start;
    uintptr_t end;
    strata_owner_t owner;
    bool is_program;
    bool is_surveyed; /* else it was found in an emergency, and has yet to be hooked */
    uintptr_t unwind_index;
    /* Bytes of its own, which another binary in its place would not have. */
    uintptr_t mark_address;
    size_t mark_size;
    unsigned char mark[MARK_MAX];
    _Atomic uint32_t number; /* 0 until a location refers to it */
    unsigned char build_id[BUILD_ID_MAX];
    size_t build_id_size;
    uint64_t file_size;
    uint64_t modified;
    char *path;
    char name[]; /* as the loader has it */
} object_t;

static object_t *_Atomic newest;
static object_t *_Atomic numbered[OBJECTS_NUMBERED_MAX];

static void read_segments(object_t *object, const image_t *image)
{
    size_t size;
    const void *build_id = image_note(image, "GNU", NT_GNU_BUILD_ID, &size);
    if (build_id != NULL && size <= BUILD_ID_MAX) {
        memcpy(object->build_id, build_id, size);
        object->build_id_size = size;
    }
    bool has_id = object->build_id_size > 0;
    object->mark_address = has_id ? (uintptr_t)build_id : (uintptr_t)image->segments;
    object->mark_size = MIN(MARK_MAX, has_id ? size : image->segment_count * sizeof(ElfW(Phdr)));
    for (size_t i = 0; i < object->mark_size; i++)
        object->mark[i] =
            has_id ? object->build_id[i] : ((const unsigned char *)image->segments)[i];
    object->start = UINTPTR_MAX;
    for (size_t i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        uintptr_t start = image->base + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && start < object->start)
            object->start = start;
        if (segment->p_type == PT_LOAD && start + segment->p_memsz > object->end)
            object->end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_EH_FRAME)
            object->unwind_index = start;
    }
}

static size_t size_for(const image_t *image)
{
    return sizeof(object_t) + strlen(image->path) + 1;
}

/* `object` is zeroed, and of size_for the image. */
static void add(object_t *object, const image_t *image, strata_owner_t owner)
{
    memcpy(object->name, image->path, strlen(image->path) + 1);
    object->base = image->base;
    object->owner = owner;
    object->is_program = image->position == 0;
    read_segments(object, image);
    if (image->path[0] != '/' && owner != STRATA_OWNER_RUNTIME)
        object->path = strata_maps_path(object->start);
    if (object->path == NULL)
        object->path = object->name;

    /* A stat for each library of each rank would burden a shared file system. */
    struct stat file;
    if (object->build_id_size == 0 && stat(object->path, &file) == 0) {
        object->file_size = (uint64_t)file.st_size;
        object->modified = (uint64_t)file.st_mtime;
    }
    object->older = newest;
    while (!atomic_compare_exchange_weak(&newest, &object->older, object))
        continue;
}

void objects_add(const image_t *image, strata_owner_t owner)
{
    object_t *object = calloc(1, size_for(image));
    if (object == NULL)
        return;
    object->is_surveyed = true;
    add(object, image, owner);
}

/* The newest wins, as a binary may take the place of one that was unloaded. */
static object_t *find(const void *address)
{
    object_t *object = newest;
    while (object != NULL && (uintptr_t)address - object->start >= object->end - object->start)
        object = object->older;
    return object;
}

strata_owner_t objects_owner(const image_t *image)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        if (image->segments[i].p_type != PT_LOAD)
            continue;
        const object_t *object = find((const void *)(image->base + image->segments[i].p_vaddr));
        if (object != NULL && object->is_surveyed && object->base == image->base &&
            strcmp(object->name, image->path) == 0)
            return object->owner;
        break;
    }
    return STRATA_OWNER_UNKNOWN;
}

/* Two threads may number one object twice, which costs a few bytes and no lock. */
static uint32_t number_of(object_t *object)
{
    for (uint32_t i = 0; object->number == 0 && i < OBJECTS_NUMBERED_MAX; i++) {
        object_t *none = NULL;
        if (atomic_compare_exchange_strong(&numbered[i], &none, object))
            object->number = i + 1;
    }
    return object->number;
}

strata_owner_t objects_locate(const void *address, strata_location_t *location)
{
    object_t *object = find(address);
    if (location != NULL) {
        location->object = object != NULL ? number_of(object) : 0;
        location->offset = location->object != 0 ? (uintptr_t)address - object->base : 0;
    }
    return object != NULL ? object->owner : STRATA_OWNER_UNKNOWN;
}

static bool is_loaded(const object_t *object)
{
    unsigned char now[MARK_MAX];
    return strata_peek(now, object->mark_address, object->mark_size) == object->mark_size &&
           memcmp(now, object->mark, object->mark_size) == 0;
}

/* Matching names in another locale than C may load a converter. The C locale is never allocated. */
static strata_owner_t owner_in_emergency(const image_t *image)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t before = uselocale(plain);
    strata_owner_t owner = owner_of(image);
    uselocale(before);
    return owner;
}

/* Adds a binary that was loaded since the last survey. */
static object_t *discover(uintptr_t address)
{
    static atomic_flag busy = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&busy))
        return NULL;
    image_t image;
    object_t *object = MAP_FAILED;
    if (mapped_image(address, &image))
        object = mmap(NULL, size_for(&image), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                      -1, 0);
    if (object != MAP_FAILED)
        add(object, &image, owner_in_emergency(&image));
    atomic_flag_clear(&busy);
    return object != MAP_FAILED ? object : NULL;
}

bool strata_binary_find(uintptr_t address, strata_binary_t *binary)
{
    object_t *object = find((const void *)address);
    if (object == NULL || !is_loaded(object))
        object = discover(address);
    if (object == NULL)
        return false;
    *binary = (strata_binary_t){.base = object->base,
                                .start = object->start,
                                .end = object->end,
                                .unwind_index = object->unwind_index,
                                .owner = object->owner,
                                .is_program = object->is_program,
                                .path = object->path};
    return true;
}

uint32_t strata_binary_number(const strata_binary_t *binary)
{
    object_t *object = find((const void *)binary->start);
    return object != NULL ? number_of(object) : 0;
}

void objects_write(strata_record_t *record)
{
    record_section_begin(record, RECORD_SECTION_OBJECTS, 1, 0);
    for (size_t i = 0; i < OBJECTS_NUMBERED_MAX && numbered[i] != NULL; i++) {
        const object_t *object = numbered[i];
        /* The copy that makes an instance lies in a folder of each process's own, and not for long.
         */
        strata_record_string(record, scratch_strip(object->path));
        record_bytes(record, object->build_id, object->build_id_size);
        strata_record_number(record, object->owner);
        strata_record_number(record, object->file_size);
        strata_record_number(record, object->modified);
    }
    strata_record_common(record);
    record_section_end(record);
}

uint32_t objects_key(uint32_t number)
{
    const object_t *object = numbered[number - 1];
    if (object == NULL)
        return 0;
    uint64_t hash = object->build_id_size > 0
                        ? launch_hash(0, object->build_id, object->build_id_size)
                        : launch_hash(object->modified, object->path, strlen(object->path));
    return (uint32_t)(hash ^ hash >> 32) | 1;
}

const char *objects_program(void)
{
    for (const object_t *object = newest; object != NULL; object = object->older)
        if (object->is_program)
            return object->path;
    return "";
}
