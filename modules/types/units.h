/* The compilation units of a binary. Each is read when it is first needed. All needs the lock. */
#ifndef TYPES_UNITS_H
#define TYPES_UNITS_H

#include "binary.h"

typedef struct unit {
    Dwarf_Die skeleton; /* has the addresses and the lines */
    Dwarf_Die root;     /* has the rest, in another file if the unit is split */
    bool scanned;
    bool by_clang, optimised;

    struct function_range *functions;
    size_t function_count;

    /* Static variables and COMMON blocks, and the declarations of those of other units. */
    Dwarf_Die *statics;
    size_t static_count;
} unit_t;

/* Sets the binary's `units`, of which none need be scanned yet. */
void units_list(binary_t *binary);
void unit_scan(unit_t *unit);

/* The scanned unit and the function whose code this is, in the file's own addresses, or NULL. */
unit_t *units_find(binary_t *binary, Dwarf_Addr pc, Dwarf_Die *function);

/* Small readers that follow abstract origins and specifications. */
bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);
bool die_number(Dwarf_Die *die, unsigned attribute, Dwarf_Word *number);
const char *die_name(Dwarf_Die *die); /* "" if it has none */
bool die_is_fortran(Dwarf_Die *die);
bool die_is_c(Dwarf_Die *die);

#define FOR_EACH_CHILD(child, parent)                                                              \
    for (int more_##child = dwarf_child(parent, &(child)); more_##child == 0;                      \
         more_##child = dwarf_siblingof(&(child), &(child)))

enum {
    DIE_DEPTH = 100 /* of any recursion, since a damaged file may have cycles */
};

#endif
