/* Finds the compilation unit and the function that hold an address. libdw's own search needs
 * .debug_aranges, which clang does not write, and misses functions in namespaces and modules. */
#ifndef TOOL_REPORT_SYMBOLS_DEBUG_INDEX_H
#define TOOL_REPORT_SYMBOLS_DEBUG_INDEX_H

#include "tool/report/symbols/spans.h"

#include <elfutils/libdw.h>

enum {
    DIE_DEPTH_LIMIT = 256 /* ends the descent into a damaged tree */
};

typedef struct unit {
    Dwarf_Die lines; /* the DIE with the line table */
    Dwarf_Die tree;  /* and the one with the functions, which -gsplit-dwarf puts elsewhere */
    bool indexed;    /* the rest is filled in on first use */
    spans_t spans;
    Dwarf_Die *functions;
    size_t function_count;
    /* The linker moves what it discards to address 0, where its lines mix with those of real code.
     * Below this address the line table cannot be trusted. */
    uint64_t discarded_end;
} unit_t;

typedef struct debug_index {
    spans_t spans;
    unit_t *units;
    size_t unit_count;
} debug_index_t;

/* `dwarf` may be NULL. */
debug_index_t debug_index_build(Dwarf *dwarf);
void debug_index_free(debug_index_t *index);

/* These return NULL if there is none. */
unit_t *debug_index_unit(debug_index_t *index, uint64_t address);
Dwarf_Die *debug_index_function(const unit_t *unit, uint64_t address);

/* Sets the Dwarf_Die `child` to each child of a DIE in turn. */
#define FOR_EACH_CHILD(child, parent)                                                              \
    for (int more = dwarf_child((parent), &(child)); more == 0;                                    \
         more = dwarf_siblingof(&(child), &(child)))

#endif
