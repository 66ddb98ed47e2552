/* Redirects calls of arbitrary functions by rebinding their callers. */
#include "core/loader/hook.h"

#include "core/chain/assemble.h"
#include "core/chain/link.h"
#include "core/loader/owner.h"
#include "core/loader/pin.h"
#include "core/loader/rebind.h"
#include "core/run/objects.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef struct hook {
    struct hook *earlier;
    unsigned owners;
    strata_function_t replacement;
    strata_function_t original;
    strata_function_t *forward; /* where the replacement keeps it */
    char symbol[];
} hook_t;

static hook_t *latest;
static hook_t *definitions; /* of strata_hook_definition, likewise from the latest */

typedef struct caller {
    const image_t *image;
    strata_owner_t owner;
} caller_t;

static bool is_for(const hook_t *hook, const caller_t *caller)
{
    return (hook->owners & STRATA_HOOK_IN(caller->owner)) != 0;
}

/* UCX may put functions of its own in the slots of munmap and malloc, and must not lose them. */
static bool is_taken_by_mpi(const slot_t *slot, const hook_t *hook, const image_t *image)
{
    const void *target = (const void *)*slot->place;
    return *slot->place != (uintptr_t)hook->original && !image_holds(image, target) &&
           objects_locate(target, NULL) == STRATA_OWNER_MPI;
}

static bool to_hook(const slot_t *slot, uintptr_t *target, void *context)
{
    const caller_t *caller = context;
    bool found = false;
    for (const hook_t *hook = latest; hook != NULL; hook = hook->earlier) {
        if (hook->symbol[0] != slot->name[0] || strcmp(hook->symbol, slot->name) != 0)
            continue;
        /* Every later hook leads through this one, and so back to this binary. */
        if (image_holds(caller->image, (const void *)hook->replacement))
            return false;
        if (!found && is_for(hook, caller) && !is_taken_by_mpi(slot, hook, caller->image) &&
            (!slot->variable || *slot->place == (uintptr_t)hook->original)) {
            *target = (uintptr_t)hook->replacement;
            found = true;
        }
    }
    return found;
}

static bool to_definition(const slot_t *slot, uintptr_t *target, void *context)
{
    const hook_t *hook = context;
    if (hook->symbol[0] != slot->name[0] || strcmp(hook->symbol, slot->name) != 0)
        return false;
    /* A slot that leads to a hook of the other sort gets here through that. */
    for (const hook_t *above = latest; above != NULL; above = above->earlier)
        if (*slot->place == (uintptr_t)above->replacement)
            return false;
    *target = (uintptr_t)hook->replacement;
    return !slot->variable || *slot->place == (uintptr_t)hook->original;
}

static bool is_hooked(const ElfW(Sym) * symbol, const char *name, const void *caller)
{
    (void)symbol;
    for (const hook_t *hook = latest; hook != NULL; hook = hook->earlier)
        if (hook->symbol[0] == name[0] && hook->symbol[1] == name[1] && is_for(hook, caller) &&
            strcmp(hook->symbol, name) == 0)
            return true;
    return false;
}

void hook_apply(const image_t *image, strata_owner_t owner)
{
    caller_t caller = {image, owner};
    if (latest == NULL || owner_is_strata(image))
        return;
    /* A library calls even its own functions through slots. */
    bool concerned = image_imports_any(image, is_hooked, &caller);
    for (const hook_t *hook = latest; hook != NULL && !concerned; hook = hook->earlier)
        concerned = is_for(hook, &caller) && image_definition(image, hook->symbol) != NULL;
    if (concerned)
        rebind_slots(image, to_hook, &caller);
}

static bool apply_if_known(const image_t *image, void *context)
{
    (void)context;
    link_lock();
    strata_owner_t owner = objects_owner(image);
    if (owner != STRATA_OWNER_UNKNOWN)
        hook_apply(image, owner);
    link_unlock();
    return true;
}

/* A binary may have a hundred thousand slots, so a new hook visits only those that name it. */
static bool apply_if_named(const image_t *image, void *context)
{
    const hook_t *hook = context;
    link_lock();
    caller_t caller = {image, objects_owner(image)};
    link_unlock();
    if (is_for(hook, &caller) &&
        (image_definition(image, hook->symbol) != NULL || image_imports(image, hook->symbol)))
        apply_if_known(image, NULL);
    return true;
}

typedef struct search {
    const char *symbol;
    void *address;
} search_t;

static bool find_ahead(const image_t *image, void *context)
{
    search_t *search = context;
    search->address = image_address_of(image, search->symbol);
    return search->address == NULL && !owner_is_strata(image);
}

/* Not RTLD_DEFAULT, which may give the program's own stub for it, and that leads to the hook. */
static strata_function_t find_original(const char *symbol)
{
    for (const hook_t *hook = latest; hook != NULL; hook = hook->earlier)
        if (strcmp(hook->symbol, symbol) == 0)
            return hook->replacement;
    search_t search = {symbol, NULL};
    image_visit(find_ahead, &search);
    if (search.address == NULL)
        search.address = dlsym(RTLD_NEXT, symbol);
    if (search.address == NULL)
        dlerror();
    return (strata_function_t)search.address;
}

static strata_status_t push(hook_t **list, const char *symbol, const hook_t *model)
{
    size_t size = strlen(symbol) + 1;
    if (model->original == NULL)
        return STRATA_ERR_NOT_FOUND;
    hook_t *hook = malloc(sizeof(*hook) + size);
    if (hook == NULL)
        return STRATA_ERR_NO_MEMORY;
    link_lock();
    *hook = *model;
    hook->earlier = *list;
    memcpy(hook->symbol, symbol, size);
    *hook->forward = hook->original;
    *list = hook;
    link_unlock();
    return STRATA_OK;
}

static strata_status_t add(const char *symbol, unsigned owners, strata_function_t replacement,
                           strata_function_t *original)
{
    const hook_t hook = {NULL, owners, replacement, find_original(symbol), original};
    return push(&latest, symbol, &hook);
}

void hook_add(const char *symbol, unsigned owners, strata_function_t replacement,
              strata_function_t *original)
{
    add(symbol, owners, replacement, original);
    assemble_hook(symbol, owners, replacement, original);
}

void hook_apply_all(void)
{
    pin_visit(apply_if_known, NULL);
}

strata_status_t strata_hook(const char *symbol, unsigned owners, strata_function_t replacement,
                            strata_function_t *original)
{
    strata_status_t status = add(symbol, owners, replacement, original);
    if (status == STRATA_OK)
        pin_visit(apply_if_named, latest);
    return status;
}

typedef struct definer {
    const char *symbol;
    image_t image;
    void *address;
} definer_t;

static bool find_definer(const image_t *image, void *context)
{
    definer_t *definer = context;
    if (image_definition(image, definer->symbol) == NULL)
        return true;
    definer->image = *image;
    /* A program calls its own functions directly. */
    definer->address = image->position > 0 ? image_address_of(image, definer->symbol) : NULL;
    return false;
}

static bool redirect(const image_t *image, void *context)
{
    hook_t *hook = context;
    link_lock();
    if (image_imports(image, hook->symbol) || image_definition(image, hook->symbol) != NULL)
        rebind_slots(image, to_definition, hook);
    link_unlock();
    return true;
}

strata_status_t strata_hook_definition(const char *symbol, strata_function_t replacement,
                                       strata_function_t *original)
{
    definer_t definer = {.symbol = symbol};
    image_visit(find_definer, &definer);
    const hook_t hook = {NULL, 0, replacement, (strata_function_t)definer.address, original};
    strata_status_t status = push(&definitions, symbol, &hook);
    if (status != STRATA_OK)
        return status;
    pin_for_good(&definer.image, false);
    rebind_definition(&definer.image, image_definition(&definer.image, symbol),
                      (uintptr_t)replacement);
    for (const hook_t *above = latest; above != NULL; above = above->earlier)
        if (*above->forward == hook.original && strcmp(above->symbol, symbol) == 0)
            *above->forward = replacement;
    pin_visit(redirect, definitions);
    return STRATA_OK;
}
