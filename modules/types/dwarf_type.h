/* Turns the types of the debug information into layouts. All needs the lock. */
#ifndef TYPES_DWARF_TYPE_H
#define TYPES_DWARF_TYPE_H

#include "expression.h"
#include "layout.h"

/* NULL if its size is not known. An array whose bounds are not constant has the size 0, and a
 * Fortran descriptor is a pointer. */
const layout_t *type_layout(Dwarf_Die *type);

/* The same for the type of a variable, member or function. */
const layout_t *type_layout_of(Dwarf_Die *die);

/* What a pointer points to, or NULL. */
const layout_t *type_target(const layout_t *pointer);

/* The size of a variable that is an array with bounds in its frame, or 0. */
size_t type_dynamic_size(Dwarf_Die *variable, const context_t *context);

#endif
