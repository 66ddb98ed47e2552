/* Finds the static or thread-local variable at an address. */
#ifndef TYPES_GLOBALS_H
#define TYPES_GLOBALS_H

#include "object.h"
#include "thread.h"

bool globals_find(thread_t *thread, uintptr_t address, object_t *object);

/* Where the binary has the global variable that a DIE only declares, or 0. It needs the lock. */
uintptr_t globals_address_of(binary_t *binary, Dwarf_Die *declaration);

#endif
