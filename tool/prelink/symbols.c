/* Reads symbol tables with libelf. */
#include "tool/prelink/symbols.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void read_table(config_arena_t *arena, Elf *elf, Elf_Scn *section, size_t strings,
                       symbols_t *symbols)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 1; data != NULL && gelf_getsym(data, i, &symbol) != NULL; i++) {
        const char *name = elf_strptr(elf, strings, symbol.st_name);
        int type = GELF_ST_TYPE(symbol.st_info);
        if (GELF_ST_BIND(symbol.st_info) == STB_LOCAL || name == NULL || name[0] == '\0')
            continue;
        symbols->items = config_grow(arena, symbols->items, symbols->count, sizeof(symbol_t));
        symbols->items[symbols->count++] = (symbol_t){
            .name = config_copy(arena, name, strcspn(name, "@")),
            .defined = symbol.st_shndx != SHN_UNDEF,
            .function = type == STT_FUNC,
            .visible = GELF_ST_VISIBILITY(symbol.st_other) != STV_HIDDEN && type != STT_TLS};
    }
}

static void read_tables(config_arena_t *arena, Elf *elf, symbols_t *symbols)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;)
        if (gelf_getshdr(section, &header) != NULL &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            read_table(arena, elf, section, header.sh_link, symbols);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const symbol_t *)a)->name, ((const symbol_t *)b)->name);
}

static void sort_and_merge(symbols_t *symbols)
{
    size_t kept = 0;
    if (symbols->count > 0)
        qsort(symbols->items, symbols->count, sizeof(symbol_t), by_name);
    for (size_t i = 0; i < symbols->count; i++) {
        if (kept == 0 || by_name(&symbols->items[kept - 1], &symbols->items[i]) != 0)
            symbols->items[kept++] = symbols->items[i];
        else if (symbols->items[i].defined)
            symbols->items[kept - 1] = symbols->items[i];
    }
    symbols->count = kept;
}

symbols_t symbols_read(config_arena_t *arena, const char *path)
{
    symbols_t symbols = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return symbols;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    symbols.archive = elf_kind(elf) == ELF_K_AR;
    if (!symbols.archive)
        read_tables(arena, elf, &symbols);
    Elf_Cmd next = symbols.archive ? ELF_C_READ_MMAP : ELF_C_NULL;
    for (Elf *member; (member = elf_begin(fd, next, elf)) != NULL; elf_end(member)) {
        read_tables(arena, member, &symbols);
        next = elf_next(member);
    }
    elf_end(elf);
    close(fd);
    sort_and_merge(&symbols);
    return symbols;
}

const symbol_t *symbols_find(symbols_t symbols, const char *name)
{
    if (symbols.count == 0)
        return NULL;
    return bsearch(&(symbol_t){.name = name}, symbols.items, symbols.count, sizeof(symbol_t),
                   by_name);
}

bool symbols_define(symbols_t symbols, const char *name)
{
    const symbol_t *symbol = symbols_find(symbols, name);
    return symbol != NULL && symbol->defined;
}

bool symbols_import(symbols_t symbols, const char *name)
{
    const symbol_t *symbol = symbols_find(symbols, name);
    return symbol != NULL && !symbol->defined;
}
