/* Optimised code shares a slot among variables, and merges the calls of blocks that differ only in
 * their types. So a buffer is right if it suits any variable that the function ever has there. */
#include "locals.h"

#include "debug.h"
#include "dwarf_type.h"
#include "mention.h"

#include <dwarf.h>
#include <string.h>

typedef struct search {
    locals_t *locals;
    const frame_t *owner;
    scope_t *scope;
    context_t context;
    bool parameters_only;

    variable_t best; /* the largest visible variable */
    place_t best_place;
} search_t;

static bool make_object(search_t *search, variable_t *variable, uintptr_t start, object_t *object)
{
    if (start < search->owner->low || start >= search->owner->high)
        return false;
    const layout_t *layout = type_layout_of(&variable->die);
    size_t size = layout != NULL ? layout->public.size : 0;
    if (layout != NULL && size == 0)
        size = type_dynamic_size(&variable->die, &search->context);
    bool sized = size > 0 && size <= search->owner->high - start;
    *object = (object_t){
        .public = {STRATA_REGION_STACK, start, sized ? size : search->owner->high - start,
                   die_name(&variable->die), .exact_size = sized, .exact_type = sized}};
    object_set_type(object, sized ? layout : NULL, 0);
    return true;
}

/* The bounds and the type of a Fortran dummy are a view, and not those of the memory. */
static bool is_dummy(variable_t *variable)
{
    return variable->parameter && die_is_fortran(&variable->die);
}

static void consider_visible(variable_t *variable, void *context)
{
    search_t *search = context;
    locals_t *locals = search->locals;
    if (search->parameters_only && (!variable->parameter || variable->level > 0))
        return;
    place_t place = expression_locate(&variable->die, &search->context);
    object_t object;
    if (place.kind != PLACE_MEMORY || place.value > locals->address || is_dummy(variable) ||
        (search->parameters_only && (place.indirect || place.listed)) ||
        !make_object(search, variable, place.value, &object) || !object.public.exact_size ||
        !object_holds(&object, locals->address) ||
        (locals->count > 0 && object.public.size <= locals->objects->public.size))
        return;
    locals->objects[0] = object;
    locals->count = 1;
    locals->dynamic = type_layout_of(&variable->die)->public.size == 0;
    search->best = *variable;
    search->best_place = place;
}

static void add_rival(search_t *search, variable_t *variable, uintptr_t start)
{
    locals_t *locals = search->locals;
    object_t *first = locals->objects, rival;
    if (!make_object(search, variable, start, &rival))
        return;
    /* EQUIVALENCE makes one piece of storage of several variables, which may reach past each. */
    if (die_is_fortran(&variable->die) && rival.public.exact_size && variable->visible &&
        !variable->parameter && start < object_end(first) &&
        object_end(&rival) > first->public.start && variable->die.addr != search->best.die.addr)
        first->public.size = 0;
    if (!object_holds(&rival, locals->address) ||
        (!rival.public.exact_size && start != first->public.start))
        return;
    for (size_t i = 0; i < locals->count; i++)
        if (locals->objects[i].public.layout == rival.public.layout &&
            locals->objects[i].public.start == start &&
            locals->objects[i].public.size == rival.public.size)
            return;
    if (locals->count < OBJECT_RIVALS)
        locals->objects[locals->count++] = rival;
    else
        first->public.exact_size = first->public.exact_type = false;
}

static void consider_rival(variable_t *variable, void *context)
{
    search_t *search = context;
    Dwarf_Attribute attribute;
    Dwarf_Addr base, low, high;
    Dwarf_Op *ops;
    size_t count;
    if ((!variable->visible && !search->scope->unit->optimised) ||
        dwarf_attr(&variable->die, DW_AT_location, &attribute) == NULL)
        return;
    for (ptrdiff_t at = 0;
         (at = dwarf_getlocations(&attribute, at, &base, &low, &high, &ops, &count)) > 0;) {
        /* A register other than the frame's holds something else by now. */
        bool now = variable->visible && search->context.pc >= low && search->context.pc < high;
        place_t place = expression_run(&search->context, &attribute, ops, count);
        if (place.kind == PLACE_MEMORY && (now || !place.indirect) && !is_dummy(variable))
            add_rival(search, variable, place.value);
    }
}

/* Whether the memory is the best variable's, and not a temporary's that has its place. */
static void weigh_best(search_t *search)
{
    locals_t *locals = search->locals;
    strata_object_t *best = &locals->objects->public;
    variable_t *variable = &search->best;
    const unit_t *unit = search->scope->unit;
    bool own_parameter = variable->parameter && variable->level == 0;
    /* gcc says that a variable is wherever a copy of its value is. */
    bool exact = !search->best_place.listed || unit->by_clang || own_parameter || locals->dynamic;
    /* C has hardly any temporaries with an address. gcc lends slots even without optimisation. */
    bool is_c = die_is_c(&variable->die);
    if (!own_parameter && (unit->optimised || locals->dynamic || (!is_c && !unit->by_clang))) {
        mention_t mention = mention_of(search->scope, variable, &locals->objects->statement);
        if (mention == MENTION_NONE || (mention == MENTION_ASIDE && !is_c))
            best->size = 0;
        exact &= mention == MENTION_HERE || !unit->optimised || (is_c && mention != MENTION_ASIDE);
    }
    best->exact_size &= exact;
    best->exact_type &= exact;
    if (best->size == 0)
        locals->count = 0;
}

static bool search_frame(search_t *search, binary_t *binary, const frame_t *frame)
{
    search->scope = scope_of_call(binary, frame->resume);
    if (search->scope == NULL)
        return false;
    search->context = scope_context(search->scope, frame);
    scope_visit(search->scope, true, consider_visible, search);
    if (search->locals->count > 0 && search->locals->proving) {
        scope_visit(search->scope, false, consider_rival, search);
        weigh_best(search);
    }
    return true;
}

void locals_find(locals_t *locals, const frame_t *owner, const frame_t *callee)
{
    binary_t *binary = binary_at(owner->resume - 1);
    bool same_binary = binary_at(callee->resume - 1) == binary;
    locals->blind = true;
    if (!debug_lock())
        return;
    search_t search = {locals, owner, .parameters_only = true};
    if (same_binary)
        search_frame(&search, binary, callee);
    search.parameters_only = false;
    locals->blind = locals->count == 0 && !search_frame(&search, binary, owner);
    debug_unlock();
}

static void consider_shared(variable_t *variable, void *context)
{
    const size_t widest_value = 16;
    search_t *search = context;
    locals_t *locals = search->locals;
    if (variable->level > 0 || variable->parameter)
        return;
    const layout_t *layout = type_layout_of(&variable->die);
    place_t place = expression_locate(&variable->die, &search->context);
    size_t size = layout != NULL ? layout->public.size : 0;
    /* gcc says that a variable is wherever a copy of its value is. */
    if (place.kind != PLACE_MEMORY || (search->scope->unit->optimised && size <= widest_value))
        return;
    locals->blind = false;
    if (locals->address - place.value >= size)
        return;
    *locals->objects =
        (object_t){.public = {STRATA_REGION_STACK, place.value, size, die_name(&variable->die),
                              .exact_size = true, .exact_type = true}};
    object_set_type(locals->objects, layout, 0);
    locals->count = 1;
}

/* Only gcc's C and C++ will do. clang describes an array of variable length as one of its items,
 * and gfortran a dummy argument as a variable. */
void locals_find_shared(locals_t *locals, const frame_t *frame)
{
    binary_t *binary = binary_of_application(frame->resume - 1);
    if (binary == NULL || !debug_lock())
        return;
    search_t search = {locals, frame, .scope = scope_of_call(binary, frame->resume)};
    if (search.scope != NULL && strstr(die_name(search.scope->levels), "._omp_fn.") != NULL &&
        !die_is_fortran(search.scope->levels)) {
        search.context = scope_context(search.scope, frame);
        scope_visit(search.scope, true, consider_shared, &search);
    }
    debug_unlock();
}
