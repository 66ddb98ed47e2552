/* Decides what each name that a layer imports means for it. */
#include "core/preloaded/imports.h"

#include "core/chain/library.h"
#include "core/loader/owner.h"
#include "core/loader/rebind.h"
#include "core/preloaded/adapter.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <string.h>

/* A tool's Fortran wrapper is a layer if it forwards in Fortran, and has no twin in C that would
 * see the same call again. One that translates to C by itself would skip the layers above it. */
static bool is_fortran_layer(const layer_t *layer, const image_t *member, int function)
{
    char shifted[FUNCTION_NAME_MAX];
    if (!image_imports(member, function_shifted_name(function, shifted)))
        return false;
    for (int twin = 0; layer->source != LAYER_AHEAD && twin < C_FUNCTIONS; twin++)
        if (layer->own[twin] != NULL && function_token(twin) == function_token(function))
            return false;
    return true;
}

void imports_read_wrappers(layer_t *layer)
{
    for (int function = 0; function < FUNCTIONS; function++) {
        for (size_t m = 0; m < layer->member_count && layer->own[function] == NULL; m++) {
            void *wrapper = image_address_of(&layer->members[m], function_name(function));
            if (wrapper != NULL &&
                (function < C_FUNCTIONS || is_fortran_layer(layer, &layer->members[m], function)))
                layer->own[function] = adapter_wrapper(layer, function, (strata_function_t)wrapper);
        }
    }
}

/* What a name means to the layer; false if it means what it does to anyone. `*target` is NULL if
 * the library lacks the function. */
static bool resolve(const layer_t *layer, const char *name, strata_function_t *target,
                    int *function)
{
    bool shifted;
    *function = function_find(name, &shifted);
    *target = adapter_import(layer, name);
    if (*target != NULL || *function == NO_FUNCTION)
        return *target != NULL;
    if (*function >= C_FUNCTIONS) {
        if (!shifted || layer->own[*function] == NULL)
            return false;
    } else if (!shifted) {
        /* A library of the program's may wrap one function and call others for the program. */
        if (layer->source != LAYER_CONFIGURED)
            return false;
        /* As if linked with -Bsymbolic: the layers above do not see a tool's own calls. */
        *target = layer->own[*function];
        if (*target == NULL && *function == FUNCTION_MPI_Pcontrol)
            *target = stub_entry(*function);
        if (*target != NULL)
            return true;
    }
    *target = chain_next(layer, *function, false);
    return true;
}

/* A module's own copies must be right, whatever has been preloaded in the C library's place: it
 * judges the program's data by them. NULL if the name needs no change. */
static strata_function_t true_copier(const layer_t *layer, const char *name)
{
    static const char *const copiers[] = {"memcpy", "memmove", "__memcpy_chk", "__memmove_chk"};
    bool copies = false;
    for (size_t i = 0; i < sizeof(copiers) / sizeof(*copiers); i++)
        copies |= name[0] == copiers[i][0] && strcmp(name, copiers[i]) == 0;
    image_t definer;
    if (!copies || image_definition(layer->members, "strata_module_descriptor") == NULL ||
        !image_of_address(dlsym(RTLD_DEFAULT, name), &definer) ||
        owner_of(&definer) == STRATA_OWNER_RUNTIME)
        return NULL;
    void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    return libc != NULL ? (strata_function_t)dlsym(libc, name) : NULL;
}

typedef struct binding {
    const layer_t *layer;
    bool fresh;
} binding_t;

static bool bind_slot(const slot_t *slot, uintptr_t *address, void *context)
{
    const binding_t *binding = context;
    strata_function_t target;
    int function;
    if (slot->variable && !binding->fresh)
        return false;
    /* A stub that cannot jump would take RTLD_NEXT to mean a tool that was preloaded after us. */
    if (strcmp(slot->name, "dlsym") == 0 && (binding->fresh || stubs_jump))
        target = stub_trap(TRAP_DLSYM);
    else if (!resolve(binding->layer, slot->name, &target, &function))
        return (*address = (uintptr_t)true_copier(binding->layer, slot->name)) != 0;
    else if (target == NULL && ELF_SYMBOL_BINDING(slot->symbol) != STB_WEAK)
        target = stub_trap(function);
    *address = (uintptr_t)target;
    return true;
}

typedef struct saved {
    const layer_t *layer;
    uintptr_t library[C_FUNCTIONS];
} saved_t;

__attribute__((no_sanitize_address)) static void bind_saved(uintptr_t *word, void *context)
{
    const saved_t *saved = context;
    if (!image_holds(library_image(), (const void *)*word))
        return;
    for (int function = 0; function < C_FUNCTIONS; function++)
        if (*word == saved->library[function])
            *word = (uintptr_t)chain_next(saved->layer, function, false);
}

void imports_bind(layer_t *layer, bool fresh)
{
    for (size_t m = 0; m < layer->member_count; m++)
        rebind_slots(&layer->members[m], bind_slot, &(binding_t){layer, fresh});
    if (fresh)
        return;

    /* Its constructors have run, and may have put the library's functions in variables. */
    saved_t saved = {.layer = layer};
    for (int function = 0; function < C_FUNCTIONS; function++)
        saved.library[function] = (uintptr_t)library_function(function);
    for (size_t m = 0; m < layer->member_count; m++)
        rebind_visit_variables(&layer->members[m], bind_saved, &saved);
}

/* Whether dlsym would find the library's function, or our entry point, through this handle. */
static bool looks_below(void *handle, const char *name)
{
    if (handle == RTLD_NEXT)
        return true;
    return handle != RTLD_DEFAULT && image_holds(library_image(), dlsym(handle, name));
}

strata_function_t imports_dlsym(frame_t *frame, const layer_t *loading)
{
    void *handle = (void *)frame_argument(frame, 0);
    const char *name = (const char *)frame_argument(frame, 1);
    const layer_t *layer = chain_layer_of(frame->caller);
    strata_function_t target;
    bool shifted;
    int function = function_find(name, &shifted);
    if (layer == NULL)
        layer = loading;

    /* Anything else goes to the real one by a jump, which leaves it the tool's return address to
     * find RTLD_NEXT by. */
    if (layer != NULL && adapter_import(layer, name) != NULL && function == NO_FUNCTION) {
        frame->integers[0] = (uintptr_t)adapter_import(layer, name);
        return NULL;
    }
    if (layer == NULL || function == NO_FUNCTION)
        return (strata_function_t)dlsym;
    if (!shifted &&
        (function < C_FUNCTIONS ? looks_below(handle, name) : layer->own[function] != NULL))
        target = chain_next(layer, function, false);
    else if (!resolve(layer, name, &target, &function))
        return (strata_function_t)dlsym;
    if (function < C_FUNCTIONS && library_function(function) == NULL &&
        layer->own[function] == NULL)
        target = NULL;
    dlerror();
    frame->integers[0] = (uintptr_t)target;
    return NULL;
}
