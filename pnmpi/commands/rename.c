/* Edits symbol tables. A linker lets one name be the tail of another, as MPI_Send is of PMPI_Send,
 * so a name is changed where it lies only if nothing else uses those bytes. */
#include "pnmpi/commands/rename.h"

#include "pnmpi/commands/sections.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What replaces the first characters of the name, or NULL. A PMPI_X that the file defines is no
 * call to the next layer, and stays. */
static const char *new_start(const ElfW(Sym) * symbol, const char *name, const renaming_t *renaming)
{
    if (strncmp(name, "PMPI_", 5) == 0 && symbol->st_shndx == SHN_UNDEF)
        return "X";
    if (strncmp(name, "MPI_", 4) == 0 && renaming->prefix != NULL &&
        strcmp(renaming->prefix, "MPI") != 0)
        return renaming->prefix;
    return NULL;
}

/* Whether the name neither ends a longer one, nor belongs to a second symbol. */
static bool owns_its_start(const ElfW(Sym) * symbols, size_t count, size_t index, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (i != index && symbols[i].st_name == symbols[index].st_name)
            return false;
    return symbols[index].st_name > 0 && name[-1] == '\0';
}

/* The old name's version belongs to the library that the symbol no longer comes from. */
static void drop_version(const bytes_t *file, size_t index)
{
    size_t section = sections_find(file, SHT_GNU_versym);
    ElfW(Half) global = VER_NDX_GLOBAL;
    if (section != 0 && index < sections_header(file, section)->sh_size / sizeof(global))
        memcpy((char *)sections_contents(file, section) + index * sizeof(global), &global,
               sizeof(global));
}

static void rename_table(bytes_t *file, size_t section, renaming_t *renaming)
{
    bool dynamic = sections_header(file, section)->sh_type == SHT_DYNSYM;
    size_t string_section = sections_header(file, section)->sh_link;
    size_t size = sections_header(file, string_section)->sh_size;
    char *old = sections_contents(file, string_section);
    ElfW(Sym) *symbols = sections_contents(file, section);
    size_t count = sections_header(file, section)->sh_size / sizeof(*symbols);
    bytes_t strings = {.name = file->name};
    bytes_append(&strings, old, size, 1);

    for (size_t i = 1; i < count; i++) {
        if (symbols[i].st_name >= size || old[size - 1] != '\0')
            bytes_fail(file->name, "is damaged: a symbol's name lies outside its table");
        const char *name = old + symbols[i].st_name;
        const char *start = new_start(&symbols[i], name, renaming);
        if (start == NULL)
            continue;
        size_t length = strlen(start);
        /* A definition gets a new name, as that brings about a new hash table. */
        if (length > 1 || !owns_its_start(symbols, count, i, name))
            symbols[i].st_name = (uint32_t)bytes_append(&strings, name, strlen(name) + 1, 1);
        memcpy(strings.data + symbols[i].st_name, start, length);
        if (dynamic && symbols[i].st_shndx == SHN_UNDEF)
            drop_version(file, i);
        if (renaming->verbose)
            printf("%s -> %s%s (%s)\n", name, start, name + length,
                   dynamic ? "dynamic" : "generic");
        ++*(dynamic ? &renaming->dynamic_count : &renaming->generic_count);
    }

    if (strings.size == size)
        memcpy(old, strings.data, size);
    else if (dynamic)
        sections_replace_dynamic(file, section, &strings);
    else
        sections_replace(file, string_section, &strings);
    free(strings.data);
}

void rename_symbols(bytes_t *file, renaming_t *renaming)
{
    for (size_t section = 1; section < sections_count(file); section++) {
        uint32_t type = sections_header(file, section)->sh_type;
        if (type == SHT_DYNSYM || type == SHT_SYMTAB)
            rename_table(file, section, renaming);
    }
}
