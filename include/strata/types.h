/* The service of the module `types`: the object and the C type at any address. All of it is
 * thread-safe, and none is for signal handlers. docs/types.md is the guide. */
#ifndef STRATA_TYPES_H
#define STRATA_TYPES_H

#include <strata/module.h>

STRATA_BEGIN_DECLS

typedef enum strata_form {
    STRATA_FORM_STORAGE = 0, /* may hold anything: characters, unions, types that are not known */
    STRATA_FORM_SIGNED,
    STRATA_FORM_UNSIGNED,
    STRATA_FORM_ENUM,
    STRATA_FORM_LOGICAL,
    STRATA_FORM_FLOATING,
    STRATA_FORM_POINTER,
    STRATA_FORM_ARRAY,  /* of any rank, as one row */
    STRATA_FORM_RECORD, /* with the members of its bases; a complex number too */
} strata_form_t;

typedef struct strata_layout strata_layout_t;

typedef struct strata_member {
    const char *name;
    size_t offset;
    const strata_layout_t *layout;
} strata_member_t;

/* A type of the program's, without typedefs and qualifiers. It lives until exit. Equal types may
 * have several layouts. */
struct strata_layout {
    const char *name; /* of an array, that of its element */
    strata_form_t form;
    size_t size;                    /* 0 for a flexible array member */
    const strata_layout_t *element; /* of an array */
    const strata_member_t *members; /* of a record, by offset */
    size_t member_count;
    bool incomplete; /* a record's gaps hold more than padding: bit-fields or virtual bases */
};

typedef enum strata_region {
    STRATA_REGION_STACK = 1,
    STRATA_REGION_GLOBAL,
    STRATA_REGION_THREAD_LOCAL,
    STRATA_REGION_HEAP,
    STRATA_REGION_POOL, /* annotated by the program */
} strata_region_t;

typedef struct strata_object {
    strata_region_t region;
    uintptr_t start;
    size_t size;      /* for the heap, as the program asked for it */
    const char *name; /* of a variable, else NULL; it lives until exit */

    /* `count` items begin `offset` bytes into it. `layout` is NULL if their type is unknown. */
    const strata_layout_t *layout;
    size_t offset, count;

    /* What is not exact is inferred, and no ground for an error. */
    bool exact_size, exact_type;
} strata_object_t;

typedef struct strata_types {
    /* Finds the object that holds the address. It takes any value. Of the stacks and thread-local
     * variables, it knows only those of the calling thread and of its OpenMP region. A stack
     * address takes microseconds. */
    bool (*find)(const void *address, strata_object_t *object);

    /* The number, pointer or storage that holds the address, and in `*start`, which may be NULL,
     * its first byte. NULL for padding, and where the object's type is unknown. */
    const strata_layout_t *(*element_at)(const strata_object_t *object, const void *address,
                                         uintptr_t *start);

    /* Writes the object's type as findings show it, cut to `size` bytes with the terminator. */
    void (*describe)(const strata_object_t *object, char *text, size_t size);
} strata_types_t;

#define STRATA_TYPES_SIGNATURE "strata_types_t 1"

static inline strata_status_t strata_types_subscribe(strata_instance_t *self,
                                                     const strata_types_t **service)
{
    return strata_service_subscribe(self, "types", STRATA_TYPES_SIGNATURE, (const void **)service);
}

STRATA_END_DECLS

#endif
