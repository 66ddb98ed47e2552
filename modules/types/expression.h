/* Evaluates the expressions of the debug information. All needs the lock. */
#ifndef TYPES_EXPRESSION_H
#define TYPES_EXPRESSION_H

#include "frames.h"

#include <elfutils/libdw.h>

typedef struct context {
    uintptr_t base;       /* of the binary */
    const frame_t *frame; /* NULL for static variables, which need none of the rest */
    Dwarf_Addr pc;        /* in the file's own addresses */
    int pushed;           /* as pushes.h has it */
    bool has_frame_base;
    uintptr_t frame_base;
} context_t;

typedef enum place_kind {
    PLACE_NONE = 0,
    PLACE_MEMORY,
    PLACE_VALUE,        /* it is in a register, or computed */
    PLACE_THREAD_LOCAL, /* at this offset in the binary's block */
} place_kind_t;

typedef struct place {
    place_kind_t kind;
    uintptr_t value;
    bool indirect; /* memory was read to find it */
    bool listed;   /* it is one of several places that the variable has in turn */
} place_t;

void expression_find_frame_base(context_t *context, Dwarf_Die *function);

place_t expression_run(const context_t *context, Dwarf_Attribute *attribute, const Dwarf_Op *ops,
                       size_t count);

/* Where a variable is now. */
place_t expression_locate(Dwarf_Die *variable, const context_t *context);

/* An array's bound, which needs a context unless it is constant. */
bool expression_bound(Dwarf_Die *range, unsigned attribute, const context_t *context,
                      int64_t *bound);

#endif
