/* Names functions as their source does: "refine", "mesh::Grid<int>::refine". */
#ifndef TOOL_REPORT_SYMBOLS_FUNCTION_NAME_H
#define TOOL_REPORT_SYMBOLS_FUNCTION_NAME_H

#include <elfutils/libdw.h>
#include <stdbool.h>

/* The caller frees these. The second is NULL for a function without a name. */
char *function_name_of_symbol(const char *symbol);
char *function_name_of_die(Dwarf_Die *function);

/* Whether a compiler gave this name, which may be NULL, to the body of an OpenMP region or task. */
bool function_is_region(const char *name);

/* The name of the function's symbol, as far as the DIE knows it, or NULL. */
const char *function_symbol_of_die(Dwarf_Die *function);

/* The DIE that first declares a function, from any copy of it. */
Dwarf_Die function_declaration(Dwarf_Die *function);

#endif
