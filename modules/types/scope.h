/* What the debug information says of one address in the code. All needs the lock. */
#ifndef TYPES_SCOPE_H
#define TYPES_SCOPE_H

#include "expression.h"
#include "units.h"

/* It lives until exit. */
typedef struct scope {
    binary_t *binary;
    unit_t *unit;
    Dwarf_Addr pc; /* in the file's own addresses */
    int pushed;    /* as pushes.h has it */

    /* The function, and those that are inlined there, from the outermost. */
    Dwarf_Die *levels;
    size_t level_count;
} scope_t;

/* For the call before this return address. NULL if nothing is known, or `binary` is NULL. */
scope_t *scope_of_call(binary_t *binary, uintptr_t resume);

/* For finding its variables in a frame. */
context_t scope_context(scope_t *scope, const frame_t *frame);

typedef struct variable {
    Dwarf_Die die;
    bool visible; /* else it belongs to another block of the same machine function */
    bool parameter;
    size_t level; /* of a visible one */
} variable_t;

typedef void (*variable_visitor_t)(variable_t *variable, void *context);
void scope_visit(scope_t *scope, bool visible_only, variable_visitor_t visit, void *context);

typedef struct position {
    const char *folder, *file; /* the file's name may be relative to the folder */
    int line, column;          /* 0 if they are unknown */
} position_t;

/* Where the function of this level has got to. */
position_t scope_position(scope_t *scope, size_t level);
position_t scope_position_of(const scope_t *scope, Dwarf_Addr pc);

#endif
