/* Reads an ELF binary of this machine's class from its file, without loading it. Every access is
 * checked against the file's size. It needs only libc, since the preloaded library uses it. */
#ifndef PATCHER_ELF_FILE_H
#define PATCHER_ELF_FILE_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum elf_file_status {
    ELF_FILE_OK = 0,
    ELF_FILE_UNREADABLE, /* errno says why */
    ELF_FILE_NOT_ELF,
    ELF_FILE_ARCHIVE,
    ELF_FILE_OTHER_MACHINE,
    ELF_FILE_NOT_SHARED, /* an object file, or a program */
    ELF_FILE_DAMAGED,
} elf_file_status_t;

typedef struct elf_file {
    unsigned char *bytes; /* a private mapping: changes stay in memory */
    size_t size;
    const ElfW(Phdr) * segments;
    size_t segment_count;
    const ElfW(Shdr) * sections; /* of an object file only */
    size_t section_count;
    const ElfW(Dyn) * dynamic;
    size_t dynamic_count;
    ElfW(Sym) * symbols; /* the dynamic ones */
    size_t symbol_count;
    const char *strings;
    size_t strings_size;
} elf_file_t;

/* Opens a shared object. On failure there is nothing to close. */
elf_file_status_t elf_file_open(const char *path, elf_file_t *file);

/* The same for an object file, which may be for another processor with the same words. Its
 * addresses are offsets in the file, and its `symbols` are all that it has. */
elf_file_status_t elf_file_open_object(const char *path, elf_file_t *file);

void elf_file_close(elf_file_t *file);

/* What is wrong, to follow the file's name: "is not an ELF file". Call it before errno changes. */
const char *elf_file_problem(elf_file_status_t status);

/* The first dynamic entry with this tag, or 0. */
uint64_t elf_file_dynamic(const elf_file_t *file, int64_t tag);

/* A dynamic string, such as a symbol's name or a DT_NEEDED; "" if the offset is out of range. */
const char *elf_file_name(const elf_file_t *file, uint64_t offset);

/* The dynamic symbol that the file defines under this name, or NULL. */
const ElfW(Sym) * elf_file_definition(const elf_file_t *file, const char *name);

/* The bytes at a virtual address, or NULL unless the file holds all of them. */
const void *elf_file_at(const elf_file_t *file, uint64_t address, size_t size);

/* The string at a virtual address, or NULL unless it ends within the file. */
const char *elf_file_string(const elf_file_t *file, uint64_t address);

/* The virtual address that the pointer stored at `address` has once relocated; 0 for NULL, and for
 * a pointer into another binary. */
uint64_t elf_file_pointer(const elf_file_t *file, uint64_t address);

/* How many bytes of the loader's reserve of static thread-local storage one instance takes. */
size_t elf_file_static_tls(const elf_file_t *file);

#endif
