/* Finds the static or thread-local variable at an address. */
#ifndef TYPES_GLOBALS_H
#define TYPES_GLOBALS_H

#include "object.h"
#include "thread.h"

bool globals_find(thread_t *thread, uintptr_t address, object_t *object);

/* Both need the lock. Where the binary has the global variable that a DIE only declares, or 0. */
uintptr_t globals_address_of(binary_t *binary, Dwarf_Die *declaration);

/* Visits the binary's pointers and descriptors that hold the object's start, whichever unit has
 * them.
 */
typedef void (*pointer_visitor_t)(const layout_t *layout, uintptr_t address, const char *name,
                                  void *context);
void globals_visit_pointers(binary_t *binary, const object_t *object, pointer_visitor_t visit,
                            void *context);

#endif
