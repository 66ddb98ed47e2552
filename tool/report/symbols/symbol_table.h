/* The functions of an ELF symbol table. */
#ifndef TOOL_REPORT_SYMBOLS_SYMBOL_TABLE_H
#define TOOL_REPORT_SYMBOLS_SYMBOL_TABLE_H

#include "tool/report/symbols/spans.h"

#include <libelf.h>

typedef struct symbol_table {
    spans_t spans;
    const char **names; /* libelf's, by a span's item */
    size_t count;
} symbol_table_t;

/* Reads the fullest table of the two files, either of which may be NULL. */
symbol_table_t symbol_table_read(Elf *code, Elf *debug);
void symbol_table_free(symbol_table_t *table);

/* NULL unless the address lies within a function's stated size: the nearest symbol of a stripped
 * binary is mostly another function's. */
const char *symbol_table_name(const symbol_table_t *table, uint64_t address);

/* The same, but of a function's several names the one that its callers use: "sleep", and not
 * "__GI___sleep". */
const char *symbol_table_public_name(const symbol_table_t *table, uint64_t address);

/* 0 unless exactly one function has the name. */
uint64_t symbol_table_address(const symbol_table_t *table, const char *name);

#endif
