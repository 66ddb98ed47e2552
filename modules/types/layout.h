/* Builds the layouts of the program's types. They are never changed or freed. */
#ifndef TYPES_LAYOUT_H
#define TYPES_LAYOUT_H

#include <elfutils/libdw.h>
#include <strata/types.h>

typedef struct layout layout_t;

struct layout {
    strata_layout_t public;  /* first, so that each leads to the other */
    const layout_t *uniform; /* the one kind of number, or the storage, that fills it; or NULL */
    bool flexible;           /* it ends in an array that may go on past its size */
    bool has_pointers;
    bool fortran;
    Dwarf_Die target; /* of a pointer; its `addr` is NULL if that is void or not known */
};

static inline const layout_t *layout_of(const strata_layout_t *public)
{
    return (const layout_t *)public;
}

/* They keep `name`, and give NULL without memory or for a null `element`. */
layout_t *layout_scalar(const char *name, strata_form_t form, size_t size);
layout_t *layout_array(const layout_t *element, size_t count);
layout_t *layout_complex(const char *name, size_t size);

/* All zero is a record with no members yet. */
typedef struct record_builder {
    strata_member_t *members;
    size_t count;
    bool incomplete;
} record_builder_t;

/* A null `layout` leaves a gap that may hold anything. A null `name` adds a base's members. */
void layout_add_member(record_builder_t *builder, const char *name, size_t offset,
                       const layout_t *layout);
layout_t *layout_record(record_builder_t *builder, const char *name, size_t size);

/* Where a member ends: the next one may lie in its tail padding. SIZE_MAX if it has no end. */
size_t layout_member_end(const strata_layout_t *record, size_t index);

/* The last member that begins at or before the offset, else 0. */
size_t layout_member_near(const strata_layout_t *record, size_t offset);

/* Where the typed part of an object ends. */
uintptr_t layout_typed_end(const strata_object_t *object);

const strata_layout_t *layout_element_at(const strata_object_t *object, const void *address,
                                         uintptr_t *start);

#endif
