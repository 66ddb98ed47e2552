/* A binary as it lies in this process's memory. */
#ifndef CORE_IMAGE_H
#define CORE_IMAGE_H

#include "patcher/elf_machine.h"

#include <stddef.h>

typedef struct image {
    const char *path; /* as the loader has it: "" for the program */
    uintptr_t base;
    const ElfW(Phdr) * segments; /* tells images apart */
    size_t segment_count;
    const ElfW(Dyn) * dynamic;
    const ElfW(Sym) * symbols;
    const char *strings;
    const uint32_t *gnu_hash;
    const Elf_Symndx *classic_hash;
    const ElfW(Rela) * relocations[2]; /* of data, and of calls */
    size_t relocation_counts[2];
    size_t position; /* in the loader's list, which starts in the order of symbol search */
} image_t;

/* Completes an image whose base and segments are set. */
void image_read_dynamic(image_t *image);

/* Returns false to end the visit. */
typedef bool (*image_visitor_t)(const image_t *image, void *context);

/* Visits the loaded images in order, while the loader's list is locked: the visitor must not load
 * or unload anything. Another thread may still be relocating an image, so it may only be read. */
void image_visit(image_visitor_t visitor, void *context);

size_t image_count(void);

/* Changes whenever an image is loaded. */
unsigned long long image_generation(void);

/* Whether it came with the program. The first call, from the constructor at the latest, decides. */
bool image_is_initial(const image_t *image);

bool image_of_address(const void *address, image_t *image);
bool image_holds(const image_t *image, const void *address);

/* The last part of its path. */
const char *image_file_name(const image_t *image);

/* Its DT_SONAME, else its file's name. */
const char *image_soname(const image_t *image);

/* Whether it has a DT_NEEDED for `other`. */
bool image_needs(const image_t *image, const image_t *other);

/* Whether a DT_NEEDED of this text means it. */
bool image_answers_to(const image_t *image, const char *name);

size_t image_symbol_count(const image_t *image);

static inline const char *image_symbol_name(const image_t *image, const ElfW(Sym) * symbol)
{
    return image->strings + symbol->st_name;
}

/* The symbol that this image itself defines, or NULL. */
const ElfW(Sym) * image_definition(const image_t *image, const char *name);

/* Its address; NULL also if it has none that is fixed, being thread-local or indirect. */
void *image_address_of(const image_t *image, const char *name);

/* Whether one of the symbols that it imports passes the test. This is far quicker than a look at
 * its relocations. */
typedef bool (*image_test_t)(const ElfW(Sym) * symbol, const char *name, const void *context);
bool image_imports_any(const image_t *image, image_test_t test, const void *context);

bool image_imports(const image_t *image, const char *name);

/* The body of one of its notes, or NULL. */
const void *image_note(const image_t *image, const char *owner, uint32_t type, size_t *size);

#endif
