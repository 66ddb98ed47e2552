/* The variables of one frame that may hold an address. */
#ifndef TYPES_LOCALS_H
#define TYPES_LOCALS_H

#include "frames.h"
#include "object.h"

typedef struct locals {
    uintptr_t address;
    bool proving; /* also finds the rivals, and how exact the first is */

    object_t *objects; /* room for OBJECT_RIVALS if proving, else for one */
    size_t count;
    bool dynamic; /* the first has bounds that may differ from call to call */
    bool blind;   /* the frame has no debug information at all */
} locals_t;

/* `callee` is the frame below `owner`, whose parameters may lie in it. */
void locals_find(locals_t *locals, const frame_t *owner, const frame_t *callee);

/* The variable that the frame shares with another thread, if it is an OpenMP region's. It ends
 * `blind` if the region has variables that it could find. */
void locals_find_shared(locals_t *locals, const frame_t *frame);

#endif
