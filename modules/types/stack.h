/* Finds the variable at an address in the calling thread's stack, or one that its OpenMP region
 * shares with the first thread. */
#ifndef TYPES_STACK_H
#define TYPES_STACK_H

#include "object.h"
#include "thread.h"

/* As object_find and object_prove. */
bool stack_find(thread_t *thread, uintptr_t address, object_t *object);
size_t stack_prove(const thread_t *thread, uintptr_t address, object_t objects[OBJECT_RIVALS]);

#endif
