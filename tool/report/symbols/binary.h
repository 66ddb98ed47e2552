/* Finds the very binary that ran, and its debug information. */
#ifndef TOOL_REPORT_SYMBOLS_BINARY_H
#define TOOL_REPORT_SYMBOLS_BINARY_H

#include "tool/report/symbols/debug_index.h"
#include "tool/report/symbols/symbol_table.h"
#include "tool/report/symbols/symbols.h"

typedef struct search_path {
    const char *const *folders;
    size_t count;
} search_path_t;

typedef struct opened_elf {
    Elf *elf; /* NULL if there is none */
    int fd;
} opened_elf_t;

/* Holds only what is proven to be of the build that ran, which may be nothing. */
typedef struct binary {
    opened_elf_t code;
    opened_elf_t debug; /* a separate debug file */
    Dwarf *dwarf;
    int error;              /* of opening the recorded path */
    char *stale_debug_file; /* one that was found and refused */
    symbol_table_t table;
    debug_index_t index;
} binary_t;

void binary_open(binary_t *binary, const object_t *object, const search_path_t *search);
void binary_close(binary_t *binary);

#endif
