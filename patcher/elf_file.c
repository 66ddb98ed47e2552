/* Reads a shared object from its file, by its program headers as the loader does. */
#include "patcher/elf_file.h"

#include "patcher/elf_hash.h"
#include "patcher/elf_machine.h"
#include "patcher/elf_object.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool holds(const elf_file_t *file, uint64_t offset, uint64_t size)
{
    return offset <= file->size && size <= file->size - offset;
}

/* The bytes from a virtual address to the end of its segment's part of the file. */
static unsigned char *rest_of_segment(const elf_file_t *file, uint64_t address, size_t *size)
{
    if (file->sections != NULL && address < file->size) {
        *size = file->size - address;
        return file->bytes + address;
    }
    for (size_t i = 0; i < file->segment_count; i++) {
        const ElfW(Phdr) *segment = &file->segments[i];
        uint64_t into = address - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && address >= segment->p_vaddr && into < segment->p_filesz) {
            *size = segment->p_filesz - into;
            return file->bytes + segment->p_offset + into;
        }
    }
    *size = 0;
    return NULL;
}

/* As elf_file_at, for an array that will be read in place. */
static void *array_at(const elf_file_t *file, uint64_t address, size_t size, size_t alignment)
{
    size_t available;
    unsigned char *bytes = rest_of_segment(file, address, &available);
    return size <= available && (uintptr_t)bytes % alignment == 0 ? bytes : NULL;
}

const void *elf_file_at(const elf_file_t *file, uint64_t address, size_t size)
{
    return array_at(file, address, size, 1);
}

const char *elf_file_string(const elf_file_t *file, uint64_t address)
{
    size_t available;
    const char *text = (const char *)rest_of_segment(file, address, &available);
    return text != NULL && memchr(text, '\0', available) != NULL ? text : NULL;
}

uint64_t elf_file_dynamic(const elf_file_t *file, int64_t tag)
{
    for (size_t i = 0; i < file->dynamic_count; i++)
        if (file->dynamic[i].d_tag == tag)
            return file->dynamic[i].d_un.d_val;
    return 0;
}

const char *elf_file_name(const elf_file_t *file, uint64_t offset)
{
    return offset < file->strings_size ? file->strings + offset : "";
}

const ElfW(Sym) * elf_file_definition(const elf_file_t *file, const char *name)
{
    for (size_t i = 1; i < file->symbol_count; i++) {
        const ElfW(Sym) *symbol = &file->symbols[i];
        if (symbol->st_shndx != SHN_UNDEF &&
            strcmp(elf_file_name(file, symbol->st_name), name) == 0)
            return symbol;
    }
    return NULL;
}

static const ElfW(Rela) *
    relocations_of(const elf_file_t *file, int64_t table_tag, int64_t size_tag, size_t *count)
{
    size_t size = elf_file_dynamic(file, size_tag);
    const ElfW(Rela) *table =
        array_at(file, elf_file_dynamic(file, table_tag), size, alignof(ElfW(Rela)));
    *count = table != NULL ? size / sizeof(*table) : 0;
    return table;
}

uint64_t elf_file_pointer(const elf_file_t *file, uint64_t address)
{
    if (file->sections != NULL)
        return elf_object_pointer(file, address);
    size_t count;
    const ElfW(Rela) *table = relocations_of(file, DT_RELA, DT_RELASZ, &count);
    for (size_t i = 0; i < count; i++) {
        if (table[i].r_offset != address)
            continue;
        size_t index = ELF_RELOCATION_SYMBOL(table[i].r_info);
        if (ELF_RELOCATION_TYPE(table[i].r_info) == ELF_RELATIVE_SLOT)
            return (uint64_t)table[i].r_addend;
        if (index >= file->symbol_count || file->symbols[index].st_shndx == SHN_UNDEF)
            return 0;
        return file->symbols[index].st_value + (uint64_t)table[i].r_addend;
    }
    /* A packed relative relocation (DT_RELR) keeps its addend in place. */
    ElfW(Addr) value = 0;
    const void *stored = elf_file_at(file, address, sizeof(value));
    if (stored != NULL)
        memcpy(&value, stored, sizeof(value));
    return value;
}

size_t elf_file_static_tls(const elf_file_t *file)
{
#ifdef __x86_64__
    /* Other machines' linkers do not set the flag reliably, so there any TLS counts. */
    if ((elf_file_dynamic(file, DT_FLAGS) & DF_STATIC_TLS) == 0)
        return 0;
#endif
    for (size_t i = 0; i < file->segment_count; i++)
        if (file->segments[i].p_type == PT_TLS)
            return file->segments[i].p_memsz + file->segments[i].p_align;
    return 0;
}

static size_t count_symbols(const elf_file_t *file)
{
    size_t count = 0;
    size_t size;
    uint64_t classic = elf_file_dynamic(file, DT_HASH);
    uint64_t gnu = elf_file_dynamic(file, DT_GNU_HASH);
    if (gnu != 0) {
        rest_of_segment(file, gnu, &size);
        const uint32_t *table = array_at(file, gnu, size, alignof(uint32_t));
        count = table != NULL ? elf_gnu_hash_count(table, size) : 0;
    } else if (classic != 0) {
        const Elf_Symndx *table = array_at(file, classic, 2 * sizeof(*table), alignof(Elf_Symndx));
        count = table != NULL ? table[1] : 0;
    }
    /* A GNU table that hashes nothing need not count the imports. */
    const int64_t tags[][2] = {{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}};
    for (size_t t = 0; t < 2; t++) {
        const ElfW(Rela) *table = relocations_of(file, tags[t][0], tags[t][1], &size);
        for (size_t i = 0; i < size; i++)
            if (ELF_RELOCATION_SYMBOL(table[i].r_info) >= count)
                count = ELF_RELOCATION_SYMBOL(table[i].r_info) + 1;
    }
    return count;
}

static elf_file_status_t read_dynamic(elf_file_t *file, const ElfW(Phdr) * segment)
{
    file->dynamic = array_at(file, segment->p_vaddr, segment->p_filesz, alignof(ElfW(Dyn)));
    if (file->dynamic == NULL)
        return ELF_FILE_DAMAGED;
    while (file->dynamic_count < segment->p_filesz / sizeof(ElfW(Dyn)) &&
           file->dynamic[file->dynamic_count].d_tag != DT_NULL)
        file->dynamic_count++;
    if (elf_file_dynamic(file, DT_FLAGS_1) & DF_1_PIE)
        return ELF_FILE_NOT_SHARED;

    file->strings_size = elf_file_dynamic(file, DT_STRSZ);
    file->strings = elf_file_at(file, elf_file_dynamic(file, DT_STRTAB), file->strings_size);
    if (file->strings == NULL || file->strings_size == 0 ||
        file->strings[file->strings_size - 1] != '\0')
        return ELF_FILE_DAMAGED;
    file->symbol_count = count_symbols(file);
    file->symbols = array_at(file, elf_file_dynamic(file, DT_SYMTAB),
                             file->symbol_count * sizeof(ElfW(Sym)), alignof(ElfW(Sym)));
    return file->symbols != NULL ? ELF_FILE_OK : ELF_FILE_DAMAGED;
}

static elf_file_status_t read_headers(elf_file_t *file, unsigned type)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)file->bytes;
    if (holds(file, 0, SARMAG) && memcmp(file->bytes, ARMAG, SARMAG) == 0)
        return ELF_FILE_ARCHIVE;
    if (!holds(file, 0, SELFMAG) || memcmp(file->bytes, ELFMAG, SELFMAG) != 0)
        return ELF_FILE_NOT_ELF;
    if (!holds(file, 0, sizeof(*header)))
        return ELF_FILE_DAMAGED;
    if (memcmp(header->e_ident, __ehdr_start.e_ident, EI_DATA + 1) != 0 ||
        (header->e_machine != __ehdr_start.e_machine && type == ET_DYN))
        return ELF_FILE_OTHER_MACHINE;
    if (header->e_type != type)
        return ELF_FILE_NOT_SHARED;
    if (type == ET_REL)
        return elf_object_read(file) ? ELF_FILE_OK : ELF_FILE_DAMAGED;
    if (header->e_phentsize != sizeof(ElfW(Phdr)) || header->e_phoff % alignof(ElfW(Phdr)) != 0 ||
        !holds(file, header->e_phoff, header->e_phnum * sizeof(ElfW(Phdr))))
        return ELF_FILE_DAMAGED;

    file->segments = (const ElfW(Phdr) *)(file->bytes + header->e_phoff);
    file->segment_count = header->e_phnum;
    const ElfW(Phdr) *dynamic = NULL;
    for (size_t i = 0; i < file->segment_count; i++) {
        const ElfW(Phdr) *segment = &file->segments[i];
        if (segment->p_type == PT_LOAD && !holds(file, segment->p_offset, segment->p_filesz))
            return ELF_FILE_DAMAGED;
        if (segment->p_type == PT_DYNAMIC)
            dynamic = segment;
    }
    return dynamic != NULL ? read_dynamic(file, dynamic) : ELF_FILE_NOT_SHARED;
}

static elf_file_status_t map_file(int fd, elf_file_t *file)
{
    struct stat info;
    if (fstat(fd, &info) != 0)
        return ELF_FILE_UNREADABLE;
    if (!S_ISREG(info.st_mode) || info.st_size == 0)
        return ELF_FILE_NOT_ELF;
    /* In two steps, since Valgrind takes a writable mapping for a library that is being loaded. */
    void *bytes = mmap(NULL, (size_t)info.st_size, PROT_NONE, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        return ELF_FILE_UNREADABLE;
    *file = (elf_file_t){.bytes = bytes, .size = (size_t)info.st_size};
    if (mprotect(bytes, file->size, PROT_READ | PROT_WRITE) != 0) {
        elf_file_close(file);
        return ELF_FILE_UNREADABLE;
    }
    return ELF_FILE_OK;
}

static elf_file_status_t open_of_type(const char *path, unsigned type, elf_file_t *file)
{
    /* Without O_NONBLOCK, a named pipe would stop the job here. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return ELF_FILE_UNREADABLE;
    elf_file_status_t status = map_file(fd, file);
    int error = errno;
    close(fd);
    errno = error;
    if (status != ELF_FILE_OK)
        return status;
    status = read_headers(file, type);
    if (status != ELF_FILE_OK)
        elf_file_close(file);
    return status;
}

elf_file_status_t elf_file_open(const char *path, elf_file_t *file)
{
    return open_of_type(path, ET_DYN, file);
}

elf_file_status_t elf_file_open_object(const char *path, elf_file_t *file)
{
    return open_of_type(path, ET_REL, file);
}

void elf_file_close(elf_file_t *file)
{
    munmap(file->bytes, file->size);
    *file = (elf_file_t){0};
}

const char *elf_file_problem(elf_file_status_t status)
{
    switch (status) {
    case ELF_FILE_OK:
        return "is sound";
    case ELF_FILE_UNREADABLE:
        if (errno == ENOENT)
            return "does not exist";
        return errno == EACCES ? "cannot be read: permission denied" : "cannot be read";
    case ELF_FILE_NOT_ELF:
        return "is not an ELF file";
    case ELF_FILE_ARCHIVE:
        return "is a static archive, not a shared object";
    case ELF_FILE_OTHER_MACHINE:
        return "was built for another kind of processor";
    case ELF_FILE_NOT_SHARED:
        return "is a program or an object file, not a shared object";
    case ELF_FILE_DAMAGED:
        break;
    }
    return "is damaged or cut short";
}
