/* Searches breadth first from the variables of the nearest frames, and the globals of their units.
 * A pointer may be stale or never set, so all is read through the kernel. */
#include "views.h"

#include "debug.h"
#include "dwarf_type.h"
#include "globals.h"
#include "heap.h"
#include "peek.h"
#include "scope.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
    FRAMES = 6,
    HOPS = 3,    /* pointers between a variable and the view */
    ITEMS = 64,  /* of an array of pointers or records */
    QUEUE = 512, /* things pointed to */
    READS = 1500,
};

typedef struct pending {
    view_t view;
    int hops;
} pending_t;

typedef struct search {
    const object_t *object;
    size_t span;
    uintptr_t call;
    view_visitor_t visit;
    void *context;
    bool done;
    int reads;

    frame_t frames[FRAMES];
    size_t frame_count;
    scope_t *scope;
    context_t frame_context;

    pending_t queue[QUEUE];
    size_t queued;
} search_t;

static void offer(search_t *search, view_t view)
{
    if (!search->done && view.layout != NULL)
        search->done = !search->visit(&view, search->context);
}

static void follow(search_t *search, const layout_t *pointer, uintptr_t value, const char *name,
                   int hops)
{
    const layout_t *target = value != 0 ? type_target(pointer) : NULL;
    if (target == NULL)
        return;
    /* It may lead to pointers into the same block, as in a matrix that begins with its rows. */
    if (object_holds(search->object, value))
        offer(search, (view_t){target, value, name});
    if (!target->has_pointers || hops == HOPS || search->queued == QUEUE)
        return;
    for (size_t i = 0; i < search->queued; i++)
        if (search->queue[i].view.address == value && search->queue[i].view.layout == target)
            return;
    search->queue[search->queued++] = (pending_t){{target, value, name}, hops + 1};
}

static void scan(search_t *search, view_t view, size_t count, int hops)
{
    const strata_layout_t *layout = &view.layout->public;
    for (size_t item = 0; item < count && item < ITEMS; item++, view.address += layout->size) {
        uintptr_t value;
        if (!view.layout->has_pointers || search->done || search->reads >= READS)
            return;
        if (layout->form == STRATA_FORM_ARRAY)
            scan(search, (view_t){layout_of(layout->element), view.address, view.name},
                 layout->size / layout->element->size, hops);
        for (const strata_member_t *member = layout->members;
             member < layout->members + layout->member_count; member++)
            scan(search,
                 (view_t){layout_of(member->layout), view.address + member->offset, member->name},
                 1, hops);
        if (layout->form != STRATA_FORM_POINTER)
            continue;
        search->reads++;
        if (!peek(view.address, &value, sizeof(value)))
            return;
        follow(search, view.layout, value, view.name, hops);
    }
}

/* Before its declaration, a variable of unoptimised code holds what an earlier call left there. */
static bool is_unset(search_t *search, variable_t *variable, const layout_t *layout, place_t place)
{
    Dwarf_Word declared;
    uintptr_t value;
    if (variable->parameter || layout->public.form != STRATA_FORM_POINTER ||
        !peek(place.value, &value, sizeof(value)) || !object_holds(search->object, value) ||
        !die_number(&variable->die, DW_AT_decl_line, &declared))
        return false;
    int line = scope_position(search->scope, variable->level).line;
    return line > 0 && declared > (Dwarf_Word)line;
}

static void consider_local(variable_t *variable, void *context)
{
    search_t *search = context;
    const layout_t *layout = search->done ? NULL : type_layout_of(&variable->die);
    if (layout == NULL)
        return;
    const char *name = die_name(&variable->die);
    bool is_pointer = layout->public.form == STRATA_FORM_POINTER;
    bool is_dummy = variable->parameter && layout->fortran;
    place_t place = expression_locate(&variable->die, &search->frame_context);
    bool may_be_buffer =
        layout->public.form == STRATA_FORM_ARRAY || layout->public.size >= search->span;
    uintptr_t lost =
        search->frame_context.frame == search->frames ? VIEW_LOST : VIEW_LOST_IN_CALLER;
    if (place.kind == PLACE_NONE && (is_pointer || (is_dummy && may_be_buffer)))
        offer(search, (view_t){is_pointer ? type_target(layout) : layout, lost, name});
    if (place.kind == PLACE_VALUE && is_pointer)
        follow(search, layout, place.value, name, 0);
    if (place.kind != PLACE_MEMORY)
        return;
    if (object_holds(search->object, place.value) &&
        (is_dummy || search->object->public.region == STRATA_REGION_HEAP))
        offer(search, (view_t){layout, place.value, name});
    else if (!is_unset(search, variable, layout, place))
        scan(search, (view_t){layout, place.value, name}, 1, 0);
}

static void consider_statics(search_t *search, const scope_t *scope)
{
    const context_t context = {.base = scope->binary->base};
    for (size_t i = 0; i < scope->unit->static_count && !search->done; i++) {
        Dwarf_Die *die = &scope->unit->statics[i];
        place_t place = expression_locate(die, &context);
        if (!dwarf_hasattr(die, DW_AT_location))
            place =
                (place_t){.kind = PLACE_MEMORY, .value = globals_address_of(scope->binary, die)};
        const layout_t *layout =
            place.kind == PLACE_MEMORY && place.value != 0 ? type_layout_of(die) : NULL;
        if (layout != NULL)
            scan(search, (view_t){layout, place.value, die_name(die)}, 1, 0);
    }
}

static void consider_global(const layout_t *layout, uintptr_t address, const char *name,
                            void *search)
{
    scan(search, (view_t){layout, address, name}, 1, 0);
}

/* A pointer to the start of a heap block may stand for an array. */
static void scan_queue(search_t *search)
{
    for (size_t i = 0; i < search->queued; i++) {
        view_t view = search->queue[i].view;
        size_t size = view.layout->public.size;
        block_t block;
        bool many = size > 0 && heap_find(view.address, &block) && block.start == view.address &&
                    block.size % size == 0;
        scan(search, view, many ? block.size / size : 1, search->queue[i].hops);
    }
}

static bool keep_frame(const frame_t *frame, void *context)
{
    search_t *search = context;
    if (search->frame_count > 0 || frame->resume == search->call)
        search->frames[search->frame_count++] = *frame;
    return search->frame_count < FRAMES;
}

static void search_frames(search_t *search, binary_t *const *binaries)
{
    const unit_t *last = NULL;
    for (size_t i = 0; i < search->frame_count && !search->done; i++) {
        scope_t *scope = search->scope = scope_of_call(binaries[i], search->frames[i].resume);
        if (scope == NULL)
            continue;
        search->frame_context = scope_context(scope, &search->frames[i]);
        scope_visit(scope, true, consider_local, search);
        if (scope->unit != last)
            consider_statics(search, scope);
        last = scope->unit;
    }
    scan_queue(search);
    if (last != NULL && !search->done && binaries[0] != NULL)
        globals_visit_pointers(binaries[0], search->object, consider_global, search);
}

int views_visit(const object_t *object, size_t span, uintptr_t call, view_visitor_t visit,
                void *context)
{
    search_t *search = calloc(1, sizeof(*search));
    if (search == NULL)
        return 0;
    search->object = object;
    search->span = span;
    search->call = call;
    search->visit = visit;
    search->context = context;
    frames_visit(keep_frame, search);
    binary_t *binaries[FRAMES] = {0};
    for (size_t i = 0; i < search->frame_count; i++)
        binaries[i] = binary_of_application(search->frames[i].resume - 1);
    if (debug_lock()) {
        search_frames(search, binaries);
        debug_unlock();
    }
    int reads = search->reads;
    free(search);
    return reads;
}
