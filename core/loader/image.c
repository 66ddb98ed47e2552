/* Reads the dynamic sections of loaded binaries. */
#include "core/loader/image.h"

#include "patcher/elf_hash.h"

#include <string.h>

static size_t initial_count;

/* glibc relocates these entries in place on most machines, but not in a read-only section. */
static const void *dynamic_pointer(const image_t *image, const ElfW(Dyn) * entry)
{
    uintptr_t address = entry->d_un.d_ptr;
    return (const void *)(address < image->base ? address + image->base : address);
}

static void read_dynamic_entry(image_t *image, const ElfW(Dyn) * entry)
{
    switch (entry->d_tag) {
    case DT_SYMTAB:
        image->symbols = dynamic_pointer(image, entry);
        break;
    case DT_STRTAB:
        image->strings = dynamic_pointer(image, entry);
        break;
    case DT_GNU_HASH:
        image->gnu_hash = dynamic_pointer(image, entry);
        break;
    case DT_HASH:
        image->classic_hash = dynamic_pointer(image, entry);
        break;
    case DT_RELA:
    case DT_JMPREL:
        image->relocations[entry->d_tag == DT_JMPREL] = dynamic_pointer(image, entry);
        break;
    case DT_RELASZ:
    case DT_PLTRELSZ:
        image->relocation_counts[entry->d_tag == DT_PLTRELSZ] =
            entry->d_un.d_val / sizeof(ElfW(Rela));
        break;
    default:
        break;
    }
}

void image_read_dynamic(image_t *image)
{
    for (size_t i = 0; i < image->segment_count; i++)
        if (image->segments[i].p_type == PT_DYNAMIC)
            image->dynamic = (const ElfW(Dyn) *)(image->base + image->segments[i].p_vaddr);
    for (const ElfW(Dyn) *entry = image->dynamic; entry != NULL && entry->d_tag != DT_NULL; entry++)
        read_dynamic_entry(image, entry);
}

typedef struct visit {
    image_visitor_t visitor;
    void *context;
    size_t position;
} visit_t;

static int visit_one(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    visit_t *visit = context;
    image_t image = {.path = info->dlpi_name,
                     .base = info->dlpi_addr,
                     .segments = info->dlpi_phdr,
                     .segment_count = info->dlpi_phnum,
                     .position = visit->position++};
    image_read_dynamic(&image);
    return !visit->visitor(&image, visit->context);
}

void image_visit(image_visitor_t visitor, void *context)
{
    visit_t visit = {visitor, context, 0};
    dl_iterate_phdr(visit_one, &visit);
}

static int count_one(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)info;
    (void)size;
    ++*(size_t *)count;
    return 0;
}

size_t image_count(void)
{
    size_t count = 0;
    dl_iterate_phdr(count_one, &count);
    return count;
}

bool image_is_initial(const image_t *image)
{
    if (initial_count == 0)
        initial_count = image_count();
    return image->position < initial_count;
}

static int read_generation(struct dl_phdr_info *info, size_t size, void *generation)
{
    (void)size;
    *(unsigned long long *)generation = info->dlpi_adds;
    return 1;
}

unsigned long long image_generation(void)
{
    unsigned long long generation = 0;
    dl_iterate_phdr(read_generation, &generation);
    return generation;
}

bool image_holds(const image_t *image, const void *address)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)address - (image->base + segment->p_vaddr) < segment->p_memsz)
            return true;
    }
    return false;
}

typedef struct search {
    const void *address;
    image_t *image;
    bool found;
} search_t;

static bool search_one(const image_t *image, void *context)
{
    search_t *search = context;
    search->found = image_holds(image, search->address);
    if (search->found)
        *search->image = *image;
    return !search->found;
}

bool image_of_address(const void *address, image_t *image)
{
    search_t search = {address, image, false};
    image_visit(search_one, &search);
    return search.found;
}

const char *image_file_name(const image_t *image)
{
    const char *slash = strrchr(image->path, '/');
    return slash != NULL ? slash + 1 : image->path;
}

const char *image_soname(const image_t *image)
{
    for (const ElfW(Dyn) *entry = image->dynamic; entry != NULL && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_SONAME)
            return image->strings + entry->d_un.d_val;
    return image_file_name(image);
}

bool image_answers_to(const image_t *image, const char *name)
{
    return strcmp(name, image_soname(image)) == 0 || strcmp(name, image_file_name(image)) == 0 ||
           strcmp(name, image->path) == 0;
}

bool image_needs(const image_t *image, const image_t *other)
{
    for (const ElfW(Dyn) *entry = image->dynamic; entry != NULL && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED &&
            image_answers_to(other, image->strings + entry->d_un.d_val))
            return true;
    return false;
}

size_t image_symbol_count(const image_t *image)
{
    if (image->classic_hash != NULL)
        return image->classic_hash[1];
    return image->gnu_hash != NULL ? elf_gnu_hash_count(image->gnu_hash, SIZE_MAX / 2) : 0;
}

/* Its imports all have indices below this. */
static size_t import_limit(const image_t *image)
{
    /* A GNU table leaves imports out, but for those whose address the program takes. If it holds no
     * symbol at all, its first index may be anything, and the relocations must tell. */
    if (image->gnu_hash != NULL && image->position > 0 && image->gnu_hash[0] > 1)
        return image->gnu_hash[1];
    size_t limit = image_symbol_count(image);
    bool empty = image->gnu_hash != NULL && limit <= image->gnu_hash[1];
    for (size_t t = 0; empty && t < 2; t++)
        for (size_t i = 0; i < image->relocation_counts[t]; i++)
            if (ELF_RELOCATION_SYMBOL(image->relocations[t][i].r_info) >= limit)
                limit = ELF_RELOCATION_SYMBOL(image->relocations[t][i].r_info) + 1;
    return limit;
}

static bool defines(const image_t *image, size_t index, const char *name)
{
    const ElfW(Sym) *symbol = &image->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && strcmp(image_symbol_name(image, symbol), name) == 0;
}

static const ElfW(Sym) * gnu_lookup(const image_t *image, const char *name)
{
    const uint32_t *table = image->gnu_hash;
    const uint32_t *buckets = (const uint32_t *)((const ElfW(Addr) *)(table + 4) + table[2]);
    const uint32_t *chains = buckets + table[0];
    uint32_t hash = 5381;
    for (const char *letter = name; *letter != '\0'; letter++)
        hash = hash * 33 + (unsigned char)*letter;

    for (uint32_t index = table[0] != 0 ? buckets[hash % table[0]] : 0; index != 0; index++) {
        uint32_t link = chains[index - table[1]];
        if ((link | 1) == (hash | 1) && defines(image, index, name))
            return &image->symbols[index];
        if (link & 1)
            break;
    }
    return NULL;
}

const ElfW(Sym) * image_definition(const image_t *image, const char *name)
{
    if (image->gnu_hash != NULL)
        return gnu_lookup(image, name);
    for (size_t i = 1, count = image_symbol_count(image); i < count; i++)
        if (defines(image, i, name))
            return &image->symbols[i];
    return NULL;
}

void *image_address_of(const image_t *image, const char *name)
{
    const ElfW(Sym) *symbol = image_definition(image, name);
    if (symbol == NULL || symbol->st_value == 0 || ELF_SYMBOL_TYPE(symbol) == STT_TLS ||
        ELF_SYMBOL_TYPE(symbol) == STT_GNU_IFUNC)
        return NULL;
    return (void *)(image->base + symbol->st_value);
}

bool image_imports_any(const image_t *image, image_test_t test, const void *context)
{
    for (size_t i = 1, limit = import_limit(image); i < limit; i++)
        if (image->symbols[i].st_shndx == SHN_UNDEF &&
            test(&image->symbols[i], image_symbol_name(image, &image->symbols[i]), context))
            return true;
    return false;
}

static bool has_name(const ElfW(Sym) * symbol, const char *name, const void *wanted)
{
    (void)symbol;
    return strcmp(name, wanted) == 0;
}

bool image_imports(const image_t *image, const char *name)
{
    return image_imports_any(image, has_name, name);
}

const void *image_note(const image_t *image, const char *owner, uint32_t type, size_t *size)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        const char *notes = (const char *)(image->base + segment->p_vaddr);
        size_t mask = segment->p_align == 8 ? 7 : 3;
        for (size_t at = 0;
             segment->p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
            const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
            size_t body = (at + sizeof(*note) + note->n_namesz + mask) & ~mask;
            at = (body + note->n_descsz + mask) & ~mask;
            *size = note->n_descsz;
            if (note->n_type == type && note->n_namesz == strlen(owner) + 1 &&
                body + *size <= segment->p_memsz && memcmp(note + 1, owner, note->n_namesz) == 0)
                return notes + body;
        }
    }
    return NULL;
}
