/* The table of `strata cc` gives exact types. Without it, they are inferred from the allocator
 * template that made the call, or from the variable that takes its result. */
#include "sites.h"

#include "debug.h"
#include "dwarf_type.h"
#include "heap.h"
#include "site_lookup.h"
#include "table.h"

#include <dwarf.h>
#include <strata/hash.h>
#include <string.h>

enum {
    RESULT_REACH = 8 /* bytes of code after the call, in which nothing else can fill the register */
};

typedef struct site {
    binary_t *binary;
    site_type_t type;
} site_t;

static table_t sites;

/* std::allocator<T>::allocate, below which the libraries have helpers of their own. */
static const layout_t *type_of_allocator(scope_t *scope)
{
    for (size_t level = scope->level_count; level-- > 0;) {
        Dwarf_Die *function = &scope->levels[level];
        if (strcmp(die_name(function), "allocate") == 0 && !die_is_c(function))
            return type_target(type_layout_of(function));
        if (strncmp(die_name(function), "__libcpp_", 9) != 0)
            break;
    }
    return NULL;
}

static bool takes_result(const scope_t *scope, Dwarf_Die *variable)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr base, low, high;
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_attr(variable, DW_AT_location, &attribute) == NULL)
        return false;
    for (ptrdiff_t at = 0;
         (at = dwarf_getlocations(&attribute, at, &base, &low, &high, &ops, &count)) > 0;)
        if (count == 1 && ops->atom == DW_OP_reg0 + frame_result_register && low > scope->pc &&
            low <= scope->pc + RESULT_REACH)
            return true;
    return false;
}

typedef struct receivers {
    scope_t *scope;
    const layout_t *layout;
    bool ambiguous;
} receivers_t;

static void consider(variable_t *variable, void *context)
{
    receivers_t *receivers = context;
    if (!takes_result(receivers->scope, &variable->die))
        return;
    const layout_t *layout = type_target(type_layout_of(&variable->die));
    if (layout == NULL)
        return;
    receivers->ambiguous |= receivers->layout != NULL && receivers->layout != layout;
    receivers->layout = layout;
}

static site_type_t find_type(binary_t *binary, uintptr_t resume)
{
    scope_t *scope = scope_of_call(binary, resume);
    if (scope == NULL)
        return (site_type_t){NULL, 0};
    site_type_t type = site_lookup(scope);
    if (type.layout != NULL)
        return type;
    type.layout = type_of_allocator(scope);
    type.flags = type.layout != NULL ? STRATA_SITE_REPEATS : 0;
    if (type.layout != NULL || !scope->unit->optimised)
        return type;
    /* Unoptimised code keeps its pointers, which views.c finds. */
    receivers_t receivers = {scope, NULL, false};
    scope_visit(scope, true, consider, &receivers);
    type.layout = receivers.ambiguous ? NULL : receivers.layout;
    return type;
}

/* Its answers never change, so that threads may read one while another is made. */
static STRATA_COLD const site_t *learn(const site_t *_Atomic *latest, uintptr_t resume)
{
    static const site_t foreign;
    static table_t answers;
    binary_t *binary = binary_of_application(resume - 1);
    site_t *site = NULL;
    if (binary != NULL) {
        if (!debug_lock())
            return &foreign;
        site = table_get(&answers, strata_mix((uintptr_t)binary, 0) ^ resume, sizeof(*site));
        if (site != NULL && site->binary == NULL)
            *site = (site_t){binary, find_type(binary, resume)};
        debug_unlock();
    }
    *latest = site != NULL ? site : &foreign;
    return site != NULL ? site : &foreign;
}

static void apply(object_t *object, site_type_t type)
{
    object_set_type(object, type.layout, 0);
    const strata_layout_t *item = object->public.layout;
    size_t rest = item != NULL ? object->public.size % item->size : 0;
    /* The length that new[] may put first takes a word, or as much as the items' alignment. */
    if (rest != 0 && (type.flags & STRATA_SITE_NEW))
        object_set_type(object, rest % 8 == 0 || rest == 8 % item->size ? type.layout : NULL, rest);
    if (object->public.count == 0)
        object_set_type(object, NULL, 0);
    bool repeats = (type.flags & STRATA_SITE_REPEATS) && rest == object->public.offset;
    object->guessed_count = !repeats && !(type.layout->flexible && object->public.count == 1);
    object->public.exact_type = object->public.layout != NULL && (type.flags & STRATA_SITE_EXACT);
}

void sites_type(object_t *object, bool proving)
{
    uintptr_t resume = heap_site_address(object->site);
    const site_t *_Atomic *latest = resume != 0 ? table_get(&sites, resume, sizeof(*latest)) : NULL;
    if (latest == NULL)
        return;
    /* Another library may have been loaded in the place of the site's. */
    const site_t *site = *latest;
    if (site == NULL || proving)
        site = learn(latest, resume);
    if (site->type.layout != NULL)
        apply(object, site->type);
}
