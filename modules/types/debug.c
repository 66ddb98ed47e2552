/* Uses libdw and not libdwfl, which would ask debuginfod servers. No descriptor stays open. */
#include "debug.h"

#include "thread.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strata/maps.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define SYSTEM_FOLDER "/usr/lib/debug"

enum {
    STACK_NEEDED = 448 << 10, /* libdw keeps the first 4096 rows of a line table there */
    LONGEST_BUILD_ID = 64,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

bool debug_lock(void)
{
    const thread_t *thread = thread_get();
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (thread == NULL || !thread_stack_holds(thread, here) ||
        here - thread->stack_low < STACK_NEEDED)
        return false;
    pthread_mutex_lock(&lock);
    return true;
}

void debug_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static bool has_section(Elf *elf, const char *suffix)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        const char *found = name != NULL ? strstr(name, suffix) : NULL;
        if (found != NULL && found[strlen(suffix)] == '\0' && header.sh_type != SHT_NOBITS)
            return true;
    }
    return false;
}

static bool has_build_id(const binary_t *binary, Elf *elf)
{
    size_t size;
    const void *loaded = binary_build_id(binary, &size), *found;
    return dwelf_elf_gnu_build_id(elf, &found) == (ssize_t)size && memcmp(found, loaded, size) == 0;
}

/* For want of a build ID. A debugger's breakpoint makes them differ, which costs only the types. */
static bool has_same_code(const binary_t *binary, Elf *elf)
{
    size_t size;
    const char *bytes = elf_rawfile(elf, &size);
    for (size_t i = 0; bytes != NULL && i < binary->segment_count; i++) {
        const ElfW(Phdr) *segment = &binary->segments[i];
        if (segment->p_type == PT_LOAD && segment->p_flags == (PF_R | PF_X) &&
            (segment->p_offset + segment->p_filesz > size ||
             memcmp(bytes + segment->p_offset, (void *)(binary->base + segment->p_vaddr),
                    segment->p_filesz) != 0))
            return false;
    }
    return bytes != NULL;
}

static bool is_its_file(const binary_t *binary, Elf *elf)
{
    size_t size;
    if (binary_build_id(binary, &size) != NULL)
        return has_build_id(binary, elf);
    if (binary->code == NULL)
        return has_same_code(binary, elf);
    GElf_Word crc;
    const char *bytes = elf_rawfile(elf, &size);
    return bytes != NULL && dwelf_elf_gnu_debuglink(binary->code, &crc) != NULL &&
           crc32_z(0, (const Bytef *)bytes, size) == crc;
}

static Elf *open_file(binary_t *binary, const char *path)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    bool regular = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    Elf *elf = regular ? elf_begin(fd, ELF_C_READ_MMAP, NULL) : NULL;
    /* With no descriptor to read from, libelf has the bytes only if it could map them. */
    if (elf == NULL || elf_cntl(elf, ELF_C_FDDONE) != 0 || elf_rawfile(elf, NULL) == NULL ||
        elf_kind(elf) != ELF_K_ELF || !is_its_file(binary, elf)) {
        elf_end(elf);
        close(fd);
        return NULL;
    }
    if (binary->code == NULL)
        binary->modified = status.st_mtime;
    /* libdw asks the descriptor for the folder in which to look for split units. */
    Elf *again = has_section(elf, "debug_info") ? elf_begin(fd, ELF_C_READ_MMAP, NULL) : NULL;
    if (again != NULL)
        binary->dwarf = dwarf_begin_elf(again, DWARF_C_READ, NULL);
    if (again != NULL && (elf_cntl(again, ELF_C_FDDONE) != 0 || elf_rawfile(again, NULL) == NULL))
        binary->dwarf = NULL;
    close(fd);
    return elf;
}

static STRATA_PRINTF(2, 3) void try_separate(binary_t *binary, const char *format, ...)
{
    char *path;
    va_list arguments;
    va_start(arguments, format);
    if (binary->separate == NULL && vasprintf(&path, format, arguments) >= 0) {
        binary->separate = open_file(binary, path);
        free(path);
    }
    va_end(arguments);
}

/* Looks where gdb does. */
static void find_separate(binary_t *binary, const char *path)
{
    size_t size;
    const unsigned char *id = binary_build_id(binary, &size);
    char hex[2 * LONGEST_BUILD_ID + 1];
    if (size >= 2 && size <= LONGEST_BUILD_ID) {
        for (size_t i = 0; i < size; i++)
            snprintf(hex + 2 * i, 3, "%02x", id[i]);
        try_separate(binary, SYSTEM_FOLDER "/.build-id/%.2s/%s.debug", hex, hex + 2);
    }
    GElf_Word crc;
    const char *link = dwelf_elf_gnu_debuglink(binary->code, &crc);
    char *folder = link != NULL ? realpath(path, NULL) : NULL;
    if (folder == NULL)
        return;
    *strrchr(folder, '/') = '\0';
    try_separate(binary, "%s/%s", folder, link);
    try_separate(binary, "%s/.debug/%s", folder, link);
    try_separate(binary, SYSTEM_FOLDER "%s/%s", folder, link);
    free(folder);
}

/* The loader's name may be relative to a folder that the program has left. */
static char *mapped_path(const binary_t *binary)
{
    uintptr_t address = 0;
    for (size_t i = 0; address == 0 && i < binary->segment_count; i++)
        if (binary->segments[i].p_type == PT_LOAD)
            address = binary->base + binary->segments[i].p_vaddr;
    return strata_maps_path(address);
}

Dwarf *debug_open(binary_t *binary)
{
    if (binary->opened)
        return binary->dwarf;
    binary->opened = true;
    elf_version(EV_CURRENT);
    char *mapped = NULL;
    const char *path = binary->path[0] != '\0' ? binary->path : "/proc/self/exe";
    binary->code = path[0] == '/' ? open_file(binary, path) : NULL;
    if (binary->code == NULL && (path = mapped = mapped_path(binary)) != NULL)
        binary->code = open_file(binary, path);
    if (binary->code != NULL && binary->dwarf == NULL)
        find_separate(binary, path);
    free(mapped);
    debug_trim(binary);
    return binary->dwarf;
}

void debug_trim(const binary_t *binary)
{
    Elf *files[] = {binary->code, binary->separate, dwarf_getelf(binary->dwarf)};
    for (size_t i = 0; i < sizeof(files) / sizeof(Elf *); i++) {
        size_t size;
        char *bytes = files[i] != NULL ? elf_rawfile(files[i], &size) : NULL;
        if (bytes != NULL)
            madvise(bytes, size, MADV_DONTNEED);
    }
}
