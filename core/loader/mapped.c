/* Reads /proc/self/maps without stdio, and a binary's ELF header from its first mapping. */
#include "core/loader/mapped.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <strata/peril.h>
#include <string.h>
#include <unistd.h>

typedef struct search {
    uintptr_t address;
    uintptr_t header; /* of the latest file that is mapped from its start */
    char path[PATH_MAX];
    bool found;
} search_t;

/* "START-END r-xp OFFSET DEVICE INODE PATH". Returns whether the search is over. */
static bool take_line(search_t *search, const char *line)
{
    char *rest;
    uintptr_t start = strtoull(line, &rest, 16);
    uintptr_t end = strtoull(rest + 1, &rest, 16);
    const char *path = strchr(rest, '/');
    if (path == NULL || strlen(path) >= sizeof(search->path))
        return search->address < end;
    bool executable = rest[3] == 'x';
    /* A small binary's first page may be mapped once for each segment. */
    if (strtoull(rest + 6, NULL, 16) == 0 && strcmp(search->path, path) != 0) {
        search->header = start;
        memcpy(search->path, path, strlen(path) + 1);
    }
    search->found = search->address >= start && search->address < end && executable &&
                    strcmp(search->path, path) == 0;
    return search->address < end;
}

static void read_maps(search_t *search)
{
    static char text[2 * PATH_MAX];
    int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    size_t used = 0;
    bool over = false;
    for (ssize_t got; !over && (got = read(fd, text + used, sizeof(text) - used)) > 0;) {
        char *line = text, *limit = text + used + got;
        for (char *end; !over && (end = memchr(line, '\n', (size_t)(limit - line))) != NULL;
             line = end + 1) {
            *end = '\0';
            over = take_line(search, line);
        }
        used = (size_t)(limit - line);
        memmove(text, line, used);
    }
    close(fd);
}

bool mapped_image(uintptr_t address, image_t *image)
{
    static search_t search;
    search.address = address;
    search.path[0] = '\0';
    search.found = false;
    read_maps(&search);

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
