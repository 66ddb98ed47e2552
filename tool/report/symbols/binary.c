/* Searches for binaries and debug files, and checks them against the record. It uses libdw and not
 * libdwfl, which would ask debuginfod servers. */
#include "tool/report/symbols/binary.h"

#include "tool/report/base/heap.h"
#include "tool/report/base/regular_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

enum {
    LONGEST_BUILD_ID = 64
};

static void close_elf(opened_elf_t *file)
{
    if (file->elf != NULL) {
        elf_end(file->elf);
        close(file->fd);
    }
    file->elf = NULL;
}

/* Returns 0, with no `elf` if the file is of another kind, or an errno value. */
static int open_elf(const char *path, opened_elf_t *file, struct stat *status)
{
    *file = (opened_elf_t){.fd = regular_file_open(path, status)};
    if (file->fd < 0)
        return errno;
    file->elf = elf_begin(file->fd, ELF_C_READ_MMAP, NULL);
    if (file->elf == NULL)
        close(file->fd);
    else if (elf_kind(file->elf) != ELF_K_ELF)
        close_elf(file);
    return 0;
}

static bool has_build_id(Elf *elf, const object_t *object)
{
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    return size > 0 && (size_t)size == object->build_id_size &&
           memcmp(id, object->build_id, object->build_id_size) == 0;
}

static int try_code(binary_t *binary, const object_t *object, const char *path)
{
    struct stat status;
    int error = open_elf(path, &binary->code, &status);
    if (binary->code.elf == NULL)
        return error;
    bool same = object->build_id_size > 0 ? has_build_id(binary->code.elf, object)
                                          : (uint64_t)status.st_size == object->size &&
                                                (uint64_t)status.st_mtime == object->modified;
    if (!same)
        close_elf(&binary->code);
    return 0;
}

/* Returns the debug information only if it describes some code. */
static Dwarf *open_dwarf(Elf *elf)
{
    Dwarf *dwarf = elf != NULL ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    Dwarf_CU *unit;
    if (dwarf == NULL || dwarf_get_units(dwarf, NULL, &unit, NULL, NULL, NULL, NULL) == 0)
        return dwarf;
    dwarf_end(dwarf);
    return NULL;
}

/* Whether the file has the checksum that the binary's .gnu_debuglink asks for. */
static bool has_linked_crc(const binary_t *binary)
{
    GElf_Word crc;
    size_t size;
    const char *bytes = elf_rawfile(binary->debug.elf, &size);
    return bytes != NULL && binary->code.elf != NULL &&
           dwelf_elf_gnu_debuglink(binary->code.elf, &crc) != NULL &&
           crc32_z(0, (const Bytef *)bytes, size) == crc;
}

/* Takes over `path`. */
static void try_debug(binary_t *binary, const object_t *object, char *path)
{
    struct stat status;
    if (binary->dwarf == NULL && open_elf(path, &binary->debug, &status) == 0 &&
        binary->debug.elf != NULL) {
        if (object->build_id_size > 0 ? has_build_id(binary->debug.elf, object)
                                      : has_linked_crc(binary))
            binary->dwarf = open_dwarf(binary->debug.elf);
        else if (binary->stale_debug_file == NULL && binary->code.elf != NULL)
            binary->stale_debug_file = heap_format("%s", path);
        if (binary->dwarf == NULL)
            close_elf(&binary->debug);
    }
    free(path);
}

static void try_build_id(binary_t *binary, const object_t *object, const char *folder)
{
    if (object->build_id_size < 2 || object->build_id_size > LONGEST_BUILD_ID)
        return;
    char *path = heap_format("%s/.build-id/%02x/", folder, object->build_id[0]);
    for (size_t i = 1; i < object->build_id_size; i++)
        heap_append(&path, "%02x", object->build_id[i]);
    heap_append(&path, ".debug");
    try_debug(binary, object, path);
}

/* Looks where gdb does, and in the user's folders. */
static void find_debug_file(binary_t *binary, const object_t *object, const char *folder,
                            const char *name, const search_path_t *search)
{
    GElf_Word crc;
    const char *linked = binary->code.elf ? dwelf_elf_gnu_debuglink(binary->code.elf, &crc) : NULL;
    char *link = linked != NULL ? heap_format("%s", linked) : heap_format("%s.debug", name);

    try_build_id(binary, object, SYSTEM_DEBUG_FOLDER);
    try_debug(binary, object, heap_format("%s/%s", folder, link));
    try_debug(binary, object, heap_format("%s/.debug/%s", folder, link));
    try_debug(binary, object, heap_format(SYSTEM_DEBUG_FOLDER "%s/%s", folder, link));
    for (size_t i = 0; i < search->count; i++) {
        try_build_id(binary, object, search->folders[i]);
        try_debug(binary, object, heap_format("%s/%s", search->folders[i], link));
        /* The binary itself, as it was before it was stripped. */
        try_debug(binary, object, heap_format("%s/%s", search->folders[i], name));
    }
    free(link);
}

void binary_open(binary_t *binary, const object_t *object, const search_path_t *search)
{
    *binary = (binary_t){0};
    elf_version(EV_CURRENT);
    char *path = heap_copy(object->path, object->path_size);
    const char *name = basename(path);
    char *folder = name > path ? heap_copy(path, (size_t)(name - 1 - path)) : heap_format(".");

    binary->error = try_code(binary, object, path);
    for (size_t i = 0; i < search->count && binary->code.elf == NULL; i++) {
        char *moved = heap_format("%s/%s", search->folders[i], name);
        try_code(binary, object, moved);
        free(moved);
    }
    binary->dwarf = open_dwarf(binary->code.elf);
    if (binary->dwarf == NULL)
        find_debug_file(binary, object, folder, name, search);

    binary->table = symbol_table_read(binary->code.elf, binary->debug.elf);
    binary->index = debug_index_build(binary->dwarf);
    free(folder);
    free(path);
}

void binary_close(binary_t *binary)
{
    debug_index_free(&binary->index);
    symbol_table_free(&binary->table);
    dwarf_end(binary->dwarf);
    close_elf(&binary->debug);
    close_elf(&binary->code);
    free(binary->stale_debug_file);
}
