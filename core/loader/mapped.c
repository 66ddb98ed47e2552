/* Finds a binary among the mappings, and reads its ELF header from the first of them. */
#include "core/loader/mapped.h"

#include <limits.h>
#include <strata/maps.h>
#include <strata/peril.h>
#include <string.h>
#include <unistd.h>

typedef struct search {
    uintptr_t address;
    uintptr_t header; /* of the latest file that is mapped from its start */
    char path[PATH_MAX];
    bool found;
} search_t;

static bool look_further(const strata_mapping_t *mapping, void *context)
{
    search_t *search = context;
    const char *path = mapping->path;
    bool further = search->address >= mapping->end;
    if (path == NULL || strlen(path) >= sizeof(search->path))
        return further;
    /* A small binary's first page may be mapped once for each segment. */
    if (mapping->offset == 0 && strcmp(search->path, path) != 0) {
        search->header = mapping->start;
        memcpy(search->path, path, strlen(path) + 1);
    }
    search->found = search->address >= mapping->start && !further && mapping->executable &&
                    strcmp(search->path, path) == 0;
    return further;
}

bool mapped_image(uintptr_t address, image_t *image)
{
    static search_t search;
    search.address = address;
    search.path[0] = '\0';
    search.found = false;
    strata_maps_each(look_further, &search);

    ElfW(Ehdr) header;
    size_t page_size = (size_t)getpagesize();
    if (!search.found || strata_peek(&header, search.header, sizeof(header)) != sizeof(header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phoff > page_size ||
        header.e_phoff + header.e_phnum * sizeof(ElfW(Phdr)) > page_size)
        return false;
    *image = (image_t){.path = search.path,
                       .segments = (const ElfW(Phdr) *)(search.header + header.e_phoff),
                       .segment_count = header.e_phnum,
                       .position = SIZE_MAX};
    for (size_t i = image->segment_count; i-- > 0;)
        if (image->segments[i].p_type == PT_LOAD)
            image->base =
                search.header - (image->segments[i].p_vaddr - image->segments[i].p_offset);
    if (!image_holds(image, (const void *)address))
        return false;
    image_read_dynamic(image);
    return true;
}
