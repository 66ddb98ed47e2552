/* Finds sections, and moves those that have outgrown their place. */
#include "pnmpi/commands/sections.h"

#include <stdlib.h>
#include <string.h>

enum {
    WORD = sizeof(ElfW(Addr)),
    NATIVE_CLASS = WORD == 8 ? ELFCLASS64 : ELFCLASS32,
    NATIVE_ORDER = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB,
    LARGEST_ALIGNMENT = 1 << 24,
};

static void *words_at(const bytes_t *file, uint64_t offset, uint64_t size)
{
    return bytes_at(file, offset % WORD == 0 ? offset : UINT64_MAX, size);
}

static ElfW(Ehdr) * file_header(const bytes_t *file)
{
    return bytes_at(file, 0, sizeof(ElfW(Ehdr)));
}

size_t sections_count(const bytes_t *file)
{
    if (file->size < EI_NIDENT || memcmp(file->data, ELFMAG, SELFMAG) != 0)
        bytes_fail(file->name, "is not an ELF file");
    if (file->data[EI_CLASS] != NATIVE_CLASS || file->data[EI_DATA] != NATIVE_ORDER)
        bytes_fail(file->name, "has another word size or byte order than this machine");
    const ElfW(Ehdr) *header = file_header(file);
    if (header->e_shoff == 0)
        bytes_fail(file->name, "has no section headers; Strata loads it as it is, unpatched");
    const ElfW(Shdr) *first = words_at(file, header->e_shoff, sizeof(*first));
    size_t count = header->e_shnum != 0 ? header->e_shnum : first->sh_size;
    bytes_at(file, header->e_shoff, count < file->size ? count * sizeof(*first) : UINT64_MAX);
    return count;
}

ElfW(Shdr) * sections_header(const bytes_t *file, size_t index)
{
    if (index >= sections_count(file))
        bytes_fail(file->name, "is damaged: it has no section %zu", index);
    return (ElfW(Shdr) *)(file->data + file_header(file)->e_shoff) + index;
}

void *sections_contents(const bytes_t *file, size_t index)
{
    const ElfW(Shdr) *header = sections_header(file, index);
    if (header->sh_type == SHT_STRTAB || header->sh_type == SHT_GNU_versym)
        return bytes_at(file, header->sh_offset, header->sh_size);
    return words_at(file, header->sh_offset, header->sh_size);
}

size_t sections_find(const bytes_t *file, uint32_t type)
{
    for (size_t index = 1; index < sections_count(file); index++)
        if (sections_header(file, index)->sh_type == type)
            return index;
    return 0;
}

static void point(const bytes_t *file, size_t index, size_t offset, size_t size, uint64_t shift)
{
    ElfW(Shdr) *header = sections_header(file, index);
    header->sh_offset = offset;
    header->sh_size = size;
    if ((header->sh_flags & SHF_ALLOC) != 0)
        header->sh_addr = offset + shift;
}

void sections_replace(bytes_t *file, size_t index, const bytes_t *contents)
{
    point(file, index, bytes_append(file, contents->data, contents->size, 1), contents->size, 0);
}

static uint32_t name_hash(const unsigned char *name)
{
    uint32_t hash = 0;
    for (; *name != '\0'; name++) {
        hash = (hash << 4) + *name;
        hash = (hash ^ ((hash & 0xf0000000) >> 24)) & 0x0fffffff;
    }
    return hash;
}

/* The System V kind: unlike GNU's it suits any order of symbols, so relocations stay valid. */
static bytes_t make_hash_table(const bytes_t *file, size_t section, const bytes_t *strings)
{
    const ElfW(Sym) *symbols = sections_contents(file, section);
    uint32_t count = (uint32_t)(sections_header(file, section)->sh_size / sizeof(*symbols));
    uint32_t bucket_count = count | 1;
    bytes_t table = {.name = file->name};
    bytes_append(&table, NULL, (2 + (size_t)bucket_count + count) * sizeof(uint32_t), 1);
    uint32_t *words = (uint32_t *)table.data, *buckets = words + 2,
             *chains = buckets + bucket_count;
    words[0] = bucket_count;
    words[1] = count;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t bucket = name_hash(bytes_at(strings, symbols[i].st_name, 1)) % bucket_count;
        chains[i] = buckets[bucket];
        buckets[bucket] = i;
    }
    return table;
}

static void update_dynamic(const bytes_t *file, uint64_t strings, size_t size, uint64_t hash)
{
    size_t section = sections_find(file, SHT_DYNAMIC);
    if (section == 0)
        bytes_fail(file->name, "is damaged: it has no dynamic section");
    ElfW(Dyn) *entries = sections_contents(file, section);
    for (size_t i = 0; i < sections_header(file, section)->sh_size / sizeof(*entries); i++) {
        if (entries[i].d_tag == DT_STRTAB)
            entries[i].d_un.d_ptr = strings;
        else if (entries[i].d_tag == DT_STRSZ)
            entries[i].d_un.d_val = size;
        else if (entries[i].d_tag == DT_HASH || entries[i].d_tag == DT_GNU_HASH)
            entries[i] = (ElfW(Dyn)){DT_HASH, {hash}};
    }
}

/* Of two hash sections, GNU's is left behind as mere bytes. */
static void update_hash_sections(const bytes_t *file, size_t offset, size_t size, uint64_t shift)
{
    size_t plain = sections_find(file, SHT_HASH), gnu = sections_find(file, SHT_GNU_HASH);
    size_t index = plain != 0 ? plain : gnu;
    if (index == 0)
        bytes_fail(file->name, "is damaged: it has no hash section");
    if (gnu != 0)
        sections_header(file, gnu)->sh_type = SHT_PROGBITS;
    sections_header(file, index)->sh_type = SHT_HASH;
    sections_header(file, index)->sh_entsize = sizeof(uint32_t);
    point(file, index, offset, size, shift);
}

/* The program headers cannot grow where they are, and strip ruins a file in which they have moved.
 * So one that the file can do without makes room, at the end of the list. */
static ElfW(Phdr) * spare_segment(const bytes_t *file, ElfW(Phdr) * segments, size_t count)
{
    static const uint32_t spare[] = {PT_NULL, PT_GNU_RELRO, PT_NOTE};
    for (size_t kind = 0; kind < sizeof(spare) / sizeof(*spare); kind++) {
        for (size_t i = 0; i < count; i++) {
            if (segments[i].p_type != spare[kind])
                continue;
            memmove(&segments[i], &segments[i + 1], (count - i - 1) * sizeof(*segments));
            return &segments[count - 1];
        }
    }
    bytes_fail(file->name, "has no room for new names; link it with -Wl,--build-id");
}

/* Appends a loaded segment of `size` zeros, and returns its header. */
static ElfW(Phdr) add_segment(bytes_t *file, size_t size)
{
    size_t count = file_header(file)->e_phnum, table = file_header(file)->e_phoff;
    ElfW(Phdr) added = {.p_type = PT_LOAD, .p_flags = PF_R, .p_align = WORD};
    const ElfW(Phdr) *segments = words_at(file, table, count * sizeof(added));
    for (size_t i = 0; i < count; i++) {
        if (segments[i].p_type != PT_LOAD)
            continue;
        added.p_vaddr = segments[i].p_vaddr + segments[i].p_memsz;
        if (segments[i].p_align > added.p_align && segments[i].p_align <= LARGEST_ALIGNMENT)
            added.p_align = segments[i].p_align;
    }
    added.p_paddr = added.p_vaddr = (added.p_vaddr / added.p_align + 1) * added.p_align;
    added.p_filesz = added.p_memsz = size;
    added.p_offset = bytes_append(file, NULL, size, added.p_align);
    *spare_segment(file, words_at(file, table, count * sizeof(added)), count) = added;
    return added;
}

void sections_replace_dynamic(bytes_t *file, size_t symbols, const bytes_t *strings)
{
    bytes_t table = make_hash_table(file, symbols, strings);
    ElfW(Phdr) segment = add_segment(file, table.size + strings->size);
    size_t table_at = segment.p_offset, strings_at = table_at + table.size;
    uint64_t shift = segment.p_vaddr - segment.p_offset;
    memcpy(file->data + table_at, table.data, table.size);
    memcpy(file->data + strings_at, strings->data, strings->size);
    point(file, sections_header(file, symbols)->sh_link, strings_at, strings->size, shift);
    update_hash_sections(file, table_at, table.size, shift);
    update_dynamic(file, strings_at + shift, strings->size, table_at + shift);
    free(table.data);
}
