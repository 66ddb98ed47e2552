/* Reads ELF symbol tables. */
#include "tool/report/symbols/symbol_table.h"

#include "tool/report/base/heap.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

static void read_section(symbol_table_t *table, Elf *elf, Elf_Data *data, size_t strings)
{
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol) != NULL; i++) {
        const char *name = elf_strptr(elf, strings, symbol.st_name);
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF ||
            name == NULL || name[0] == '\0')
            continue;
        HEAP_PUSH(table->spans.spans, table->spans.count) =
            (span_t){symbol.st_value, symbol.st_value + symbol.st_size, table->count};
        HEAP_PUSH(table->names, table->count) = name;
    }
}

static bool read_table(symbol_table_t *table, Elf *elf, GElf_Word type)
{
    for (Elf_Scn *section = NULL; elf != NULL && (section = elf_nextscn(elf, section)) != NULL;) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) != NULL && header.sh_type == type)
            read_section(table, elf, elf_getdata(section, NULL), header.sh_link);
    }
    return table->count > 0;
}

symbol_table_t symbol_table_read(Elf *code, Elf *debug)
{
    symbol_table_t table = {0};
    if (!read_table(&table, debug, SHT_SYMTAB) && !read_table(&table, code, SHT_SYMTAB))
        read_table(&table, code, SHT_DYNSYM);
    spans_sort(&table.spans);
    return table;
}

void symbol_table_free(symbol_table_t *table)
{
    free(table->spans.spans);
    free(table->names);
}

const char *symbol_table_name(const symbol_table_t *table, uint64_t address)
{
    const span_t *span = spans_find(&table->spans, address);
    return span != NULL ? table->names[span->item] : NULL;
}

static bool is_plainer(const char *name, const char *other)
{
    size_t hidden = strspn(name, "_"), other_hidden = strspn(other, "_");
    return hidden != other_hidden ? hidden < other_hidden
                                  : strcspn(name, "@") < strcspn(other, "@");
}

const char *symbol_table_public_name(const symbol_table_t *table, uint64_t address)
{
    const span_t *found = spans_find(&table->spans, address);
    if (found == NULL)
        return NULL;
    const char *best = table->names[found->item];
    for (const span_t *span = found; span > table->spans.spans && span[-1].start == found->start;)
        if (is_plainer(table->names[(--span)->item], best))
            best = table->names[span->item];
    return best;
}

uint64_t symbol_table_address(const symbol_table_t *table, const char *name)
{
    uint64_t address = 0;
    for (size_t i = 0; i < table->spans.count; i++) {
        const span_t *span = &table->spans.spans[i];
        if (strcmp(table->names[span->item], name) != 0)
            continue;
        if (address != 0)
            return 0;
        address = span->start;
    }
    return address;
}
