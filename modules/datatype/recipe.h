/* A constructor with its arguments, in one form whether they come from a call or from the library's
 * MPI_Type_get_contents. */
#ifndef DATATYPE_RECIPE_H
#define DATATYPE_RECIPE_H

#include "layout.h"

#include <strata/operations.h>

enum {
    RECIPE_FIELDS = 8
};

typedef struct recipe recipe_t;

typedef struct constructor {
    const char *name; /* of its function, without MPI_Type_ or _c */
    int combiner;

    /* Its arguments but the datatypes: i is an int, n a count, a an address, and upper case an
     * array whose length is the field at `length`. A large-count function has MPI_Count for n and
     * a.
     */
    const char *fields;
    int length;
    layout_t *(*build)(const recipe_t *recipe);
} constructor_t;

struct recipe {
    const constructor_t *constructor;
    MPI_Datatype handle; /* that it made */
    strata_integers_t fields[RECIPE_FIELDS];
    const MPI_Datatype *types;
    layout_t *(*layout_of)(MPI_Datatype type); /* held for the caller, or NULL */
};

static inline MPI_Count recipe_item(const recipe_t *recipe, int field, MPI_Count index)
{
    strata_integers_t array = recipe->fields[field];
    if (array.items == NULL)
        return 0;
    return array.width == sizeof(int) ? ((const int *)array.items)[index]
                                      : ((const MPI_Count *)array.items)[index];
}

/* NULL if there is none. */
const constructor_t *constructor_named(const char *function);
const constructor_t *constructor_of(int combiner);

/* The layout of `handle`, held for the caller, or NULL. */
layout_t *recipe_build(const recipe_t *recipe);

/* Finds out which of its conventions the library was built with. Call it once MPI is up. */
void recipes_start(void);

/* grids.c */
layout_t *build_subarray(const recipe_t *recipe);
layout_t *build_darray(const recipe_t *recipe);

/* contents.c: like recipe_build, for a valid handle whose constructor was not seen. */
layout_t *contents_build(MPI_Datatype handle, layout_t *(*layout_of)(MPI_Datatype type));

/* How many types MPI_Type_get_contents returns for a valid handle. */
MPI_Count contents_type_count(MPI_Datatype handle);

#endif
