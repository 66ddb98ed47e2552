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
    char symbol[];
} hook_t;

static hook_t *latest;

typedef struct caller {
    const image_t *image;
    strata_owner_t owner;
} caller_t;

static bool is_for(const hook_t *hook, const caller_t *caller)
{
    return (hook->owners & STRATA_HOOK_IN(caller->owner)) != 0;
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
        if (!found && is_for(hook, caller) &&
            (!slot->variable || *slot->place == (uintptr_t)hook->original)) {
            *target = (uintptr_t)hook->replacement;
            found = true;
        }
    }
    return found;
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

static strata_status_t add(const char *symbol, unsigned owners, strata_function_t replacement,
                           strata_function_t *original)
{
    size_t size = strlen(symbol) + 1;
    strata_function_t found = find_original(symbol);
    if (found == NULL)
        return STRATA_ERR_NOT_FOUND;
    hook_t *hook = malloc(sizeof(*hook) + size);
    if (hook == NULL)
        return STRATA_ERR_NO_MEMORY;
    link_lock();
    *hook = (hook_t){latest, owners, replacement, found};
    memcpy(hook->symbol, symbol, size);
    *original = found;
    latest = hook;
    link_unlock();
    return STRATA_OK;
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
        hook_apply_all();
    return status;
}
