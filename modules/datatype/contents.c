/* Asks the library for the arguments of a constructor that was not seen. */
#include "library.h"
#include "recipe.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct envelope {
    MPI_Count integers, addresses, counts, types;
    int combiner;
} envelope_t;

typedef struct contents {
    MPI_Count *counts; /* first of the four in one allocation */
    MPI_Aint *addresses;
    MPI_Datatype *types;
    int *integers;
} contents_t;

static bool ask_envelope(MPI_Datatype handle, envelope_t *envelope)
{
#if MPI_VERSION >= 4
    return library.Type_get_envelope_c(handle, &envelope->integers, &envelope->addresses,
                                       &envelope->counts, &envelope->types,
                                       &envelope->combiner) == MPI_SUCCESS;
#else
    int integers = 0, addresses = 0, types = 0, combiner = MPI_UNDEFINED;
    int error = library.Type_get_envelope(handle, &integers, &addresses, &types, &combiner);
    *envelope = (envelope_t){integers, addresses, 0, types, combiner};
    return error == MPI_SUCCESS;
#endif
}

static bool ask_contents(MPI_Datatype handle, const envelope_t *envelope, const contents_t *into)
{
    if (envelope->combiner == MPI_COMBINER_NAMED)
        return true;
#if MPI_VERSION >= 4
    return library.Type_get_contents_c(handle, envelope->integers, envelope->addresses,
                                       envelope->counts, envelope->types, into->integers,
                                       into->addresses, into->counts, into->types) == MPI_SUCCESS;
#else
    return library.Type_get_contents(handle, (int)envelope->integers, (int)envelope->addresses,
                                     (int)envelope->types, into->integers, into->addresses,
                                     into->types) == MPI_SUCCESS;
#endif
}

/* Each of the arrays has its share of the arguments in their order. */
static void read_fields(recipe_t *recipe, contents_t next, bool large)
{
    const constructor_t *constructor = recipe->constructor;
    for (int field = 0; constructor->fields[field] != '\0'; field++) {
        int letter = (unsigned char)constructor->fields[field];
        MPI_Count length = isupper(letter) ? recipe_item(recipe, constructor->length, 0) : 1;
        if (large && tolower(letter) != 'i') {
            recipe->fields[field] = (strata_integers_t){next.counts, sizeof(MPI_Count)};
            next.counts += length;
        } else if (tolower(letter) == 'a') {
            recipe->fields[field] = (strata_integers_t){next.addresses, sizeof(MPI_Aint)};
            next.addresses += length;
        } else {
            recipe->fields[field] = (strata_integers_t){next.integers, sizeof(int)};
            next.integers += length;
        }
    }
}

static void free_if_derived(MPI_Datatype type)
{
    envelope_t envelope = {0};
    if (type != MPI_DATATYPE_NULL && ask_envelope(type, &envelope) &&
        envelope.combiner != MPI_COMBINER_NAMED && envelope.combiner != MPI_COMBINER_F90_REAL &&
        envelope.combiner != MPI_COMBINER_F90_COMPLEX &&
        envelope.combiner != MPI_COMBINER_F90_INTEGER)
        library.Type_free(&type);
}

layout_t *contents_build(MPI_Datatype handle, layout_t *(*layout_of)(MPI_Datatype type))
{
    envelope_t envelope = {.combiner = MPI_UNDEFINED};
    recipe_t recipe = {.handle = handle, .layout_of = layout_of};
    if (ask_envelope(handle, &envelope))
        recipe.constructor = constructor_of(envelope.combiner);
    if (recipe.constructor == NULL)
        return NULL;

    MPI_Count items = envelope.counts + envelope.addresses + envelope.types + envelope.integers;
    contents_t contents = {.counts = calloc((size_t)items + RECIPE_FIELDS, sizeof(MPI_Count))};
    if (contents.counts == NULL)
        return NULL;
    contents.addresses = (MPI_Aint *)(contents.counts + envelope.counts);
    contents.types = (MPI_Datatype *)(contents.addresses + envelope.addresses);
    contents.integers = (int *)(contents.types + envelope.types);

    layout_t *layout = NULL;
    if (ask_contents(handle, &envelope, &contents)) {
        read_fields(&recipe, contents, envelope.counts > 0);
        recipe.types = contents.types;
        layout = recipe_build(&recipe);
        for (MPI_Count i = 0; i < envelope.types; i++)
            free_if_derived(contents.types[i]);
    }
    free(contents.counts);
    return layout;
}

MPI_Count contents_type_count(MPI_Datatype handle)
{
    envelope_t envelope = {0};
    return ask_envelope(handle, &envelope) ? envelope.types : 0;
}
