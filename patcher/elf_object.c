/* Reads an object file as if each section were loaded at its offset in the file. */
#include "patcher/elf_object.h"

#include "patcher/elf_machine.h"

#include <stdalign.h>

static void *contents(const elf_file_t *file, uint64_t offset, uint64_t size, size_t alignment)
{
    bool sound = offset <= file->size && size <= file->size - offset && offset % alignment == 0;
    return sound ? file->bytes + offset : NULL;
}

static bool read_symbols(elf_file_t *file, const ElfW(Shdr) * table)
{
    const ElfW(Shdr) *strings = &file->sections[table->sh_link];
    file->symbols = contents(file, table->sh_offset, table->sh_size, alignof(ElfW(Sym)));
    file->strings = contents(file, strings->sh_offset, strings->sh_size, 1);
    if (file->symbols == NULL || file->strings == NULL || strings->sh_size == 0 ||
        file->strings[strings->sh_size - 1] != '\0')
        return false;
    file->symbol_count = table->sh_size / sizeof(ElfW(Sym));
    file->strings_size = strings->sh_size;
    for (ElfW(Sym) *symbol = file->symbols; symbol < file->symbols + file->symbol_count; symbol++)
        if (symbol->st_shndx < file->section_count && symbol->st_shndx != SHN_UNDEF)
            symbol->st_value += file->sections[symbol->st_shndx].sh_offset;
    return true;
}

bool elf_object_read(elf_file_t *file)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)file->bytes;
    const ElfW(Shdr) *first = contents(file, header->e_shoff, sizeof(*first), alignof(ElfW(Shdr)));
    if (first == NULL)
        return false;
    /* A count that does not fit the header stands in the first section. */
    size_t count = header->e_shnum != 0 ? header->e_shnum : (uint32_t)first->sh_size;
    file->sections = contents(file, header->e_shoff, count * sizeof(*first), alignof(ElfW(Shdr)));
    file->section_count = file->sections != NULL ? count : 0;
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i].sh_type == SHT_SYMTAB && file->sections[i].sh_link < count)
            return read_symbols(file, &file->sections[i]);
    return false;
}

uint64_t elf_object_pointer(const elf_file_t *file, uint64_t address)
{
    for (const ElfW(Shdr) *table = file->sections; table < file->sections + file->section_count;
         table++) {
        if (table->sh_type != SHT_RELA || table->sh_info >= file->section_count)
            continue;
        const ElfW(Shdr) *target = &file->sections[table->sh_info];
        const ElfW(Rela) *relocations =
            contents(file, table->sh_offset, table->sh_size, alignof(ElfW(Rela)));
        if (relocations == NULL || address - target->sh_offset >= target->sh_size)
            continue;
        for (size_t i = 0; i < table->sh_size / sizeof(*relocations); i++) {
            size_t index = ELF_RELOCATION_SYMBOL(relocations[i].r_info);
            if (relocations[i].r_offset == address - target->sh_offset &&
                index < file->symbol_count && file->symbols[index].st_shndx != SHN_UNDEF)
                return file->symbols[index].st_value + (uint64_t)relocations[i].r_addend;
        }
    }
    return 0;
}
