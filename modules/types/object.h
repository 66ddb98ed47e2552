/* What the module knows of one variable, heap block or annotated piece. */
#ifndef TYPES_OBJECT_H
#define TYPES_OBJECT_H

#include "layout.h"

typedef struct object {
    strata_object_t public;
    uint32_t site;         /* of a heap block */
    bool work_array;       /* a Fortran array, which another routine may declare as it likes */
    bool guessed_count;    /* the type is a pointer's, and other things may follow the first item */
    const char *statement; /* the source of the call that names this stack variable, or NULL */
} object_t;

static inline uintptr_t object_end(const object_t *object)
{
    return object->public.start + object->public.size;
}

static inline bool object_holds(const object_t *object, uintptr_t address)
{
    return address - object->public.start < object->public.size;
}

/* Fills it with items of this type, or of its element, from `offset` on. NULL makes it unknown. */
void object_set_type(object_t *object, const layout_t *layout, size_t offset);

/* Quick, and good enough to pass a buffer, but not to accuse one. */
bool object_find(uintptr_t address, object_t *object);

enum {
    OBJECT_RIVALS = 16
};

/* The same with no cache, and with all that may speak against it. Returns how many objects may hold
 * the address: the likeliest, and then the variables that share its stack slot. */
size_t object_prove(uintptr_t address, object_t objects[OBJECT_RIVALS]);

#endif
