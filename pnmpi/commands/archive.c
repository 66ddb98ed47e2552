/* Rewrites an ar archive member by member, and keeps its index true as they move. */
#include "pnmpi/commands/archive.h"

#include <ar.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool archive_is(const bytes_t *file)
{
    return file->size >= SARMAG && memcmp(file->data, ARMAG, SARMAG) == 0;
}

static uint64_t read_big(const bytes_t *file, size_t offset, size_t width)
{
    const unsigned char *bytes = bytes_at(file, offset, width);
    uint64_t number = 0;
    for (size_t i = 0; i < width; i++)
        number = number << 8 | bytes[i];
    return number;
}

/* The index is the first member: a count, then for each symbol the offset of its member. */
static void update_index(const bytes_t *old, const bytes_t *patched, size_t from, size_t to)
{
    const struct ar_hdr *header = bytes_at(old, SARMAG, sizeof(*header));
    size_t start = SARMAG + sizeof(*header);
    size_t width = memcmp(header->ar_name, "/SYM64/", 7) == 0 ? 8 : 4;
    if (from == to || (width == 4 && memcmp(header->ar_name, "/ ", 2) != 0))
        return;
    for (uint64_t i = 1, count = read_big(old, start, width); i <= count; i++) {
        if (read_big(old, start + i * width, width) != from)
            continue;
        unsigned char *bytes = bytes_at(patched, start + i * width, width);
        for (size_t k = 0; k < width; k++)
            bytes[k] = (unsigned char)(to >> 8 * (width - 1 - k));
    }
}

void archive_rename_symbols(bytes_t *file, renaming_t *renaming)
{
    if (renaming->prefix != NULL)
        bytes_fail(file->name, "is an archive; with a prefix, patch its objects before `ar`");
    bytes_t patched = {.name = file->name};
    bytes_append(&patched, ARMAG, SARMAG, 1);
    for (size_t offset = SARMAG; offset < file->size;) {
        struct ar_hdr header = *(struct ar_hdr *)bytes_at(file, offset, sizeof(header));
        char text[32];
        snprintf(text, sizeof(text), "%.*s", (int)sizeof(header.ar_size), header.ar_size);
        size_t size = strtoul(text, NULL, 10);
        if (memcmp(header.ar_fmag, ARFMAG, sizeof(header.ar_fmag)) != 0)
            bytes_fail(file->name, "is a damaged archive");

        /* A copy, since a member lies at any even offset. */
        bytes_t member = {.name = file->name};
        bytes_append(&member, bytes_at(file, offset + sizeof(header), size), size, 1);
        if (size >= SELFMAG && memcmp(member.data, ELFMAG, SELFMAG) == 0)
            rename_symbols(&member, renaming);
        snprintf(text, sizeof(text), "%-10zu", member.size);
        memcpy(header.ar_size, text, sizeof(header.ar_size));
        update_index(file, &patched, offset, bytes_append(&patched, &header, sizeof(header), 1));
        bytes_append(&patched, member.data, member.size, 1);
        bytes_append(&patched, "\n", member.size % 2, 1);
        free(member.data);
        offset += sizeof(header) + size + size % 2;
    }
    free(file->data);
    *file = patched;
}
