/* The provider `datatype`: its service, and its hooks on the calls that make and free types. */
#include "basics.h"
#include "iterator.h"
#include "library.h"
#include "recipe.h"
#include "registry.h"
#include "walk.h"

#include <string.h>

typedef struct options {
    bool check;
} options_t;

library_t library;

static const options_t *options;
static atomic_int initialised; /* the world and the sessions */

static MPI_Datatype *type_at(const strata_call_t *call, size_t place)
{
    return STRATA_ARGUMENT_AS(MPI_Datatype *, call->arguments[place]);
}

static layout_t *build_from_call(const strata_call_t *call, MPI_Datatype handle)
{
    const char *letters = call->function->parameters;
    MPI_Datatype old = MPI_DATATYPE_NULL;
    recipe_t recipe = {.constructor = constructor_named(call->function->name),
                       .handle = handle,
                       .types = &old,
                       .layout_of = registry_layout_of};
    strata_integers_t *field = recipe.fields;
    for (size_t i = 0; letters[i + 1] != '\0'; i++) {
        const strata_argument_t *argument = &call->arguments[i];
        const void *array = STRATA_ARGUMENT_AS(const void *, *argument);
        if (letters[i] == 't')
            old = STRATA_ARGUMENT_AS(MPI_Datatype, *argument);
        else if (letters[i] == 'T')
            recipe.types = array;
        else if (letters[i] >= 'a')
            *field++ = (strata_integers_t){argument, sizeof(*argument)};
        else
            *field++ =
                (strata_integers_t){array, letters[i] == 'I' ? sizeof(int) : sizeof(MPI_Aint)};
    }
    return recipe_build(&recipe);
}

static int on_construct(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    const MPI_Datatype *made = type_at(call, strlen(call->function->parameters) - 1);
    if (error != MPI_SUCCESS || made == NULL || *made == MPI_DATATYPE_NULL ||
        !handle_is_plausible((uintptr_t)*made, HANDLE_TYPE))
        return error;
    /* A library gives the same parameterised type again and again. */
    if (strstr(call->function->name, "_f90_") == NULL ||
        registry_state(*made) != STRATA_TYPE_COMMITTED)
        registry_created(*made, build_from_call(call, *made));
    return error;
}

static int on_commit(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    if (error == MPI_SUCCESS && type_at(call, 0) != NULL)
        registry_committed(*type_at(call, 0));
    return error;
}

/* The handle is forgotten first: after the call, another thread may be given it. */
static int on_free(strata_call_t *call, const strata_link_t *next)
{
    MPI_Datatype handle = type_at(call, 0) != NULL ? *type_at(call, 0) : MPI_DATATYPE_NULL;
    layout_t *layout = registry_free(handle);
    int error = strata_call_proceed(call, next);
    if (error != MPI_SUCCESS && layout != NULL) {
        layout->references = 1;
        registry_created(handle, layout);
    } else {
        layout_release((strata_type_t *)layout);
    }
    return error;
}

static int on_get_contents(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    const MPI_Datatype *types = type_at(call, strlen(call->function->parameters) - 1);
    if (error != MPI_SUCCESS || types == NULL)
        return error;
    MPI_Count count = contents_type_count(STRATA_ARGUMENT_AS(MPI_Datatype, call->arguments[0]));
    for (MPI_Count i = 0; i < count; i++)
        registry_returned(types[i]);
    return error;
}

/* For the other calls that return types, such as MPI_File_get_view. */
static int on_query(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    for (size_t i = 0; error == MPI_SUCCESS && call->function->parameters[i] != '\0'; i++)
        if (call->function->parameters[i] == 'T' && type_at(call, i) != NULL)
            registry_returned(*type_at(call, i));
    return error;
}

static int on_init(strata_call_t *call, const strata_link_t *next)
{
    int error = strata_call_proceed(call, next);
    if (error == MPI_SUCCESS && initialised++ == 0) {
        recipes_start();
        registry_start();
    }
    return error;
}

static int on_finalize(strata_call_t *call, const strata_link_t *next)
{
    if (initialised > 0 && --initialised == 0) {
        if (options->check)
            iterator_list_leaks();
        registry_stop();
    }
    return strata_call_proceed(call, next);
}

static strata_call_hook_t hook_for(const strata_signature_t *function)
{
    if (constructor_named(function->name) != NULL)
        return on_construct;
    if (strncmp(function->name, "MPI_Type_get_contents", strlen("MPI_Type_get_contents")) == 0)
        return on_get_contents;
    if (strcmp(function->name, "MPI_File_get_view") == 0 ||
        strcmp(function->name, "MPI_Type_match_size") == 0 ||
        strcmp(function->name, "MPI_Type_get_value_index") == 0)
        return on_query;
    switch (function->kind) {
    case STRATA_KIND_TYPE_COMMIT:
        return on_commit;
    case STRATA_KIND_TYPE_FREE:
        return on_free;
    case STRATA_KIND_INIT:
        return on_init;
    case STRATA_KIND_FINALIZE:
        return on_finalize;
    default:
        return NULL;
    }
}

static strata_status_t datatype_open(strata_instance_t *self, const void *config)
{
    static const strata_datatypes_t service = {
        registry_state,   registry_find,   registry_learn,   layout_hold,    layout_release,
        walk_next,        walk_pack,       walk_unpack,      walk_offset_of, layout_part,
        basics_number_of, basics_numbered, layout_part_place};
    static const strata_observer_t observer = {.size = sizeof(observer), .hook_for = hook_for};
    options = config;
    LIBRARY_QUERIES(QUERY_FIND)
    if (!registry_open())
        return STRATA_ERR_NO_MEMORY;
    const strata_operations_t *operations = NULL;
    strata_status_t status = strata_operations_subscribe(self, &operations);
    if (status == STRATA_OK)
        status = operations->observe(self, &observer, NULL);
    if (status == STRATA_OK)
        status = strata_offers_publish(self, &iterator_offers);
    if (status != STRATA_OK)
        return status;
    return strata_service_publish(self, "datatype", STRATA_DATATYPES_SIGNATURE, &service);
}

static const strata_option_t datatype_options[] = {
    {.name = "check",
     .type = STRATA_OPT_FLAG,
     .fallback = "off",
     .help = "At the end, each rank lists the datatypes that it has not freed.",
     .offset = offsetof(options_t, check)},
    {0},
};

STRATA_MODULE(datatype, .summary = "Know the layout of every datatype, and walk its data.",
              .options = datatype_options, .config_size = sizeof(options_t), .needs = "operations",
              .scope = STRATA_SCOPE_RUN, .flags = STRATA_MODULE_PROVIDER, .open = datatype_open);
