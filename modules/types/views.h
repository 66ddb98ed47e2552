/* The types through which the calling code looks at some memory: its live pointers and references,
 * and Fortran's dummy arguments and descriptors. */
#ifndef TYPES_VIEWS_H
#define TYPES_VIEWS_H

#include "object.h"

/* In place of an address that the optimiser has dropped. */
enum {
    VIEW_LOST, /* in the innermost frame */
    VIEW_LOST_IN_CALLER,
};

typedef struct view {
    const layout_t *layout;
    uintptr_t address;
    const char *name; /* of the variable or member */
} view_t;

/* Returns false to end the visit. It runs under the lock of debug.h. */
typedef bool (*view_visitor_t)(const view_t *view, void *context);

/* Visits those that point into the object, from the frame of `call`, a return address, outwards.
 * `span` is the length of the buffer. Returns how many pointers it read, each in a microsecond. */
int views_visit(const object_t *object, size_t span, uintptr_t call, view_visitor_t visit,
                void *context);

#endif
