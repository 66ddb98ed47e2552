/* The constructors, and the layouts that they make of their arguments. */
#include "recipe.h"

#include "basics.h"
#include "library.h"

#include <string.h>

#define SCALAR(field) recipe_item(recipe, field, 0)

static atomic_bool pads_uniform_structs = true;

/* One of MPICH's two datatype engines takes a struct of one type for an indexed type. */
void recipes_start(void)
{
    MPI_Datatype probe = MPI_DATATYPE_NULL;
    MPI_Count lb = 0, extent = 0;
    if (library.Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, sizeof(short) + 1},
                                   (MPI_Datatype[]){MPI_SHORT, MPI_SHORT}, &probe) != MPI_SUCCESS)
        return;
    library.Type_get_extent_x(probe, &lb, &extent);
    library.Type_free(&probe);
    pads_uniform_structs = extent % 2 == 0;
}

static layout_t *repeat(layout_t *child, MPI_Count count, MPI_Aint stride)
{
    layout_t *layout = layout_begin(1);
    layout_add(layout, child, 0, count, stride);
    return layout;
}

static MPI_Aint extent_of(const layout_t *layout)
{
    return layout != NULL ? layout->public.extent : 0;
}

/* Whether the constructor counts its displacements in bytes, and not in extents. */
static bool in_bytes(const recipe_t *recipe)
{
    return strpbrk(recipe->constructor->fields, "aA") != NULL;
}

/* Some of Open MPI's constructors drop an empty type with the bounds that it was given. */
static MPI_Count unless_dropped(MPI_Count count, const layout_t *old)
{
    return LIKE_OPEN_MPI && old != NULL && old->public.size == 0 ? 0 : count;
}

static layout_t *finish(layout_t *layout, layout_t *old)
{
    layout_release((strata_type_t *)old);
    return layout_end(layout);
}

static layout_t *build_contiguous(const recipe_t *recipe)
{
    layout_t *old = recipe->layout_of(recipe->types[0]);
    bool dup = recipe->constructor->combiner == MPI_COMBINER_DUP;
    layout_t *layout = repeat(old, dup ? 1 : unless_dropped(SCALAR(0), old), extent_of(old));
    if (dup && layout != NULL && old != NULL)
        layout->committed = old->committed;
    return finish(layout, old);
}

static layout_t *build_resized(const recipe_t *recipe)
{
    layout_t *old = recipe->layout_of(recipe->types[0]);
    layout_t *layout = repeat(old, 1, 0);
    layout_resize(layout, SCALAR(0), SCALAR(1));
    return finish(layout, old);
}

static layout_t *build_vector(const recipe_t *recipe)
{
    layout_t *old = recipe->layout_of(recipe->types[0]);
    layout_t *block = finish(repeat(old, SCALAR(1), extent_of(old)), NULL);
    MPI_Aint stride = in_bytes(recipe) ? SCALAR(2) : scaled(SCALAR(2), extent_of(old));
    layout_release((strata_type_t *)old);
    return finish(repeat(block, SCALAR(1) > 0 ? SCALAR(0) : 0, stride), block);
}

static layout_t *build_indexed(const recipe_t *recipe)
{
    layout_t *old = recipe->layout_of(recipe->types[0]);
    bool one_length = recipe->constructor->fields[1] == 'n';
    MPI_Count count = one_length ? SCALAR(0) : unless_dropped(SCALAR(0), old);
    MPI_Aint unit = in_bytes(recipe) ? 1 : extent_of(old);
    layout_t *layout = layout_begin(count);
    for (MPI_Count i = 0; layout != NULL && i < count; i++)
        layout_add(layout, old, scaled(recipe_item(recipe, 2, i), unit),
                   recipe_item(recipe, 1, one_length ? 0 : i), extent_of(old));
    return finish(layout, old);
}

static layout_t *build_struct(const recipe_t *recipe)
{
    MPI_Count count = SCALAR(0);
    layout_t *layout = layout_begin(count);
    bool pads = pads_uniform_structs;
    for (MPI_Count i = 0; layout != NULL && i < count; i++) {
        pads |= recipe->types[i] != recipe->types[0];
        MPI_Count length = recipe_item(recipe, 1, i);
        layout_t *member = recipe->layout_of(recipe->types[i]);
        layout_add(layout, member, recipe_item(recipe, 2, i), length, extent_of(member));
        layout_release((strata_type_t *)member);
    }
    if (pads)
        layout_pad(layout);
    return layout_end(layout);
}

static layout_t *build_basic(const recipe_t *recipe)
{
    bool real = strlen(recipe->constructor->fields) == 2;
    return basics_make(recipe->handle, recipe->constructor->combiner, real ? (int)SCALAR(0) : 0,
                       real ? (int)SCALAR(1) : 0);
}

static const constructor_t constructors[] = {
    {"dup", MPI_COMBINER_DUP, "", 0, build_contiguous},
    {"contiguous", MPI_COMBINER_CONTIGUOUS, "n", 0, build_contiguous},
    {"vector", MPI_COMBINER_VECTOR, "nnn", 0, build_vector},
    {"hvector", MPI_COMBINER_HVECTOR, "nna", 0, build_vector},
    {"indexed", MPI_COMBINER_INDEXED, "nNN", 0, build_indexed},
    {"hindexed", MPI_COMBINER_HINDEXED, "nNA", 0, build_indexed},
    {"indexed_block", MPI_COMBINER_INDEXED_BLOCK, "nnN", 0, build_indexed},
    {"hindexed_block", MPI_COMBINER_HINDEXED_BLOCK, "nnA", 0, build_indexed},
    {"struct", MPI_COMBINER_STRUCT, "nNA", 0, build_struct},
    {"subarray", MPI_COMBINER_SUBARRAY, "iNNNi", 0, build_subarray},
    {"darray", MPI_COMBINER_DARRAY, "iiiNIIIi", 2, build_darray},
    {"resized", MPI_COMBINER_RESIZED, "aa", 0, build_resized},
    {"f90_integer", MPI_COMBINER_F90_INTEGER, "i", 0, build_basic},
    {"f90_real", MPI_COMBINER_F90_REAL, "ii", 0, build_basic},
    {"f90_complex", MPI_COMBINER_F90_COMPLEX, "ii", 0, build_basic},
    {"", MPI_COMBINER_NAMED, "", 0, build_basic},
    {0},
};

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

const constructor_t *constructor_named(const char *function)
{
    const char *name = after(function, "MPI_Type_");
    if (name == function)
        return NULL;
    name = after(name, "create_");
    for (const constructor_t *constructor = constructors; *constructor->name; constructor++) {
        const char *rest = after(name, constructor->name);
        if (rest != name && *after(rest, "_c") == '\0')
            return constructor;
    }
    return NULL;
}

const constructor_t *constructor_of(int combiner)
{
    for (const constructor_t *constructor = constructors; constructor->name; constructor++)
        if (constructor->combiner == combiner)
            return constructor;
    return NULL;
}

static bool may_join_variables(const recipe_t *recipe)
{
    if (recipe->constructor->combiner == MPI_COMBINER_HVECTOR)
        return SCALAR(0) == 2;
    return strchr(recipe->constructor->fields, 'A') != NULL;
}

layout_t *recipe_build(const recipe_t *recipe)
{
    layout_t *layout = recipe->constructor->build(recipe);
    if (layout == NULL || layout->public.size == 0)
        return layout;
    strata_type_t *type = &layout->public;
    MPI_Count size = 0, lb = 0, extent = 0;
    library.Type_size_x(recipe->handle, &size);
    library.Type_get_extent_x(recipe->handle, &lb, &extent);
    if (may_join_variables(recipe))
        type->by_address = true;
    type->disputed |= size != type->size || lb != type->lb || extent != type->extent;
    return layout;
}
