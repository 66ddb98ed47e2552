/* On x86-64, clang places variables relative to the stack pointer as the prologue has left it, and
 * says nothing when a call's arguments are pushed below that. */
#ifndef TYPES_PUSHES_H
#define TYPES_PUSHES_H

#include "binary.h"

enum {
    PUSHES_REGISTER = 7,
    PUSHES_UNKNOWN = -1,
};

/* The bytes that optimised code of clang's has pushed at this address. It needs the lock. */
int pushes_at(binary_t *binary, Dwarf_Die *function, Dwarf_Addr pc);

#endif
