#include "symbols.h"

#include "debug.h"
#include "table.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

/* A section of the program's own may be an array that the linker has made of many variables. */
static bool is_plain_section(Elf *elf, size_t index, bool *writable)
{
    static const char *const plain[] = {".data", ".bss",  ".rodata", ".tdata",   ".tbss", ".sdata",
                                        ".sbss", ".lbss", ".ldata",  ".lrodata", NULL};
    GElf_Shdr header;
    size_t names;
    if (index == SHN_UNDEF || index >= SHN_LORESERVE || elf_getshdrstrndx(elf, &names) != 0 ||
        gelf_getshdr(elf_getscn(elf, index), &header) == NULL)
        return false;
    const char *name = elf_strptr(elf, names, header.sh_name);
    *writable = (header.sh_flags & SHF_WRITE) != 0;
    for (size_t i = 0; name != NULL && plain[i] != NULL; i++)
        if (strncmp(name, plain[i], strlen(plain[i])) == 0)
            return true;
    return false;
}

static void read_section(symbols_t *symbols, Elf *elf, Elf_Scn *section, size_t strings)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(data, i, &entry) != NULL; i++) {
        bool writable;
        int type = GELF_ST_TYPE(entry.st_info);
        if ((type != STT_OBJECT && type != STT_TLS) || entry.st_size == 0 ||
            !is_plain_section(elf, entry.st_shndx, &writable))
            continue;
        const char *name = elf_strptr(elf, strings, entry.st_name);
        if (name == NULL || !array_grow(&symbols->items, symbols->count, sizeof(symbol_t)))
            continue;
        symbols->items[symbols->count++] =
            (symbol_t){.start = entry.st_value + (type == STT_TLS ? SYMBOL_THREAD_LOCAL : 0),
                       .size = entry.st_size,
                       .name = name,
                       .writable = writable,
                       .linkage_name = GELF_ST_BIND(entry.st_info) != STB_LOCAL ? name : NULL,
                       .shared = strncmp(name, "equiv.", 6) == 0 || strstr(name, ".eq.") != NULL};
    }
}

static bool read_table(symbols_t *symbols, Elf *elf, GElf_Word type)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; elf != NULL && (section = elf_nextscn(elf, section)) != NULL;)
        if (gelf_getshdr(section, &header) != NULL && header.sh_type == type)
            read_section(symbols, elf, section, header.sh_link);
    return symbols->count > 0;
}

static int by_start(const void *left, const void *right)
{
    const symbol_t *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static int by_name(const void *left, const void *right)
{
    return strcmp((*(symbol_t *const *)left)->linkage_name,
                  (*(symbol_t *const *)right)->linkage_name);
}

static void join_overlapping(symbols_t *symbols)
{
    size_t kept = 0;
    for (size_t i = 0; i < symbols->count; i++) {
        symbol_t *next = &symbols->items[i], *last = &symbols->items[kept - (kept > 0)];
        if (kept == 0 || next->start - last->start >= last->size) {
            symbols->items[kept++] = *next;
            continue;
        }
        last->shared |= next->shared || next->start != last->start || next->size != last->size;
        if (next->start + next->size > last->start + last->size)
            last->size = next->start + next->size - last->start;
    }
    symbols->count = kept;
}

symbols_t *symbols_of(binary_t *binary)
{
    symbols_t *symbols = binary->symbols;
    if (symbols != NULL || (symbols = calloc(1, sizeof(*symbols))) == NULL)
        return symbols;
    debug_open(binary);
    for (size_t i = 0; i < binary->segment_count; i++) {
        if (binary->segments[i].p_type == PT_TLS) {
            symbols->thread_local_start = binary->segments[i].p_vaddr;
            symbols->thread_local_size = binary->segments[i].p_memsz;
        }
    }
    if (read_table(symbols, binary->code, SHT_SYMTAB) ||
        read_table(symbols, binary->separate, SHT_SYMTAB) ||
        read_table(symbols, binary->code, SHT_DYNSYM)) {
        qsort(symbols->items, symbols->count, sizeof(symbol_t), by_start);
        join_overlapping(symbols);
        symbols->by_name = calloc(symbols->count + 1, sizeof(symbol_t *));
    }
    if (symbols->by_name != NULL) {
        for (size_t i = 0; i < symbols->count; i++)
            if (symbols->items[i].linkage_name != NULL)
                symbols->by_name[symbols->named_count++] = &symbols->items[i];
        qsort(symbols->by_name, symbols->named_count, sizeof(symbol_t *), by_name);
    }
    debug_trim(binary);
    binary->symbols = symbols;
    return symbols;
}

static int holds(const void *address, const void *item)
{
    const symbol_t *symbol = item;
    uint64_t wanted = *(const uint64_t *)address;
    return wanted < symbol->start ? -1 : wanted - symbol->start >= symbol->size;
}

symbol_t *symbols_at(const symbols_t *symbols, uint64_t address)
{
    if (symbols->count == 0)
        return NULL;
    return bsearch(&address, symbols->items, symbols->count, sizeof(symbol_t), holds);
}

symbol_t *symbols_named(const symbols_t *symbols, const char *name)
{
    const symbol_t wanted = {.linkage_name = name}, *key = &wanted;
    if (symbols->named_count == 0)
        return NULL;
    symbol_t **found =
        bsearch(&key, symbols->by_name, symbols->named_count, sizeof(symbol_t *), by_name);
    return found != NULL ? *found : NULL;
}
