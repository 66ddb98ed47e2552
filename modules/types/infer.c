/* Heap memory has the type that the program uses it with, and a pointer may be stale. So one
 * pointer that agrees with the datatype clears an access, whatever the others say. */
#include "infer.h"

#include "views.h"

enum {
    UNWINDING_WORK = 16,
    SMALLEST_ARENA = 4096,
    ARENA_PIECES = 8, /* at least so many fit in one */
};

typedef struct hearing {
    const object_t *object;
    const access_t *access;
    bool cleared;
    bool doubtful, contested; /* a lost pointer would agree: in the innermost frame, and in any */
    object_t seen; /* as the pointer that agrees has it, or else the first that does not */
    misfit_t misfit;
} hearing_t;

/* A pointer shows the type of one item. More are likely if the datatype has the same period. */
static bool reaches(const object_t *object, const access_t *access)
{
    const strata_layout_t *layout = object->public.layout;
    uintptr_t first = object->public.start + object->public.offset;
    if (layout == NULL || object->public.count == 0 || access->low < first)
        return false;
    if (layout->form != STRATA_FORM_RECORD)
        return access->type->basic != NULL || layout->form == STRATA_FORM_STORAGE;
    return access->low - first < layout->size || (size_t)access->type->extent == layout->size ||
           (layout_of(layout)->flexible && access->low < layout_typed_end(&object->public));
}

/* A pointer to a base class knows nothing of the members that lie in the base's tail padding. */
static bool is_past_base(const strata_object_t *seen, uintptr_t address)
{
    const strata_layout_t *record = seen->layout;
    size_t offset = address - seen->start - seen->offset;
    return record->member_count > 0 && seen->size % record->size != 0 && offset < record->size &&
           offset >= layout_member_end(record, record->member_count - 1);
}

static bool hear_view(const view_t *view, void *context)
{
    hearing_t *hearing = context;
    const access_t *access = hearing->access;
    object_t seen = *hearing->object;
    bool is_lost = view->address <= VIEW_LOST_IN_CALLER;
    uintptr_t address = is_lost ? access->low : view->address;
    object_set_type(&seen, view->layout, address - seen.public.start);
    if (!reaches(&seen, access))
        return true;
    seen.public.exact_type = false;
    seen.public.name = view->name;
    misfit_t misfit = compare(&seen, access);
    bool is_storage = seen.public.layout->form == STRATA_FORM_STORAGE;
    if (is_lost) {
        bool agrees = misfit.fit == FIT_GOOD && !is_storage;
        hearing->doubtful |= agrees && view->address == VIEW_LOST;
        /* Not such as argv, which agrees with every integer of its size. */
        hearing->contested |= agrees && seen.public.layout->form != STRATA_FORM_POINTER;
    } else if (misfit.fit == FIT_GOOD) {
        hearing->cleared = true;
        hearing->seen = seen;
    } else if (hearing->misfit.fit == FIT_GOOD && !is_past_base(&seen.public, misfit.address) &&
               (address == seen.public.start || address == access->low)) {
        hearing->misfit = misfit;
        hearing->seen = seen;
    }
    return !hearing->cleared;
}

static unsigned hear_views(hearing_t *hearing)
{
    const access_t *access = hearing->access;
    uintptr_t call = (uintptr_t)types.callsites->current()->address;
    return UNWINDING_WORK + (unsigned)views_visit(hearing->object, access->high - access->low, call,
                                                  hear_view, hearing);
}

/* The buffer may be a piece that an allocator of the program's has given to a lost pointer. */
static bool may_be_carved(const hearing_t *hearing)
{
    const strata_object_t *object = &hearing->object->public;
    const access_t *access = hearing->access;
    return hearing->contested && (access->low != object->start ||
                                  (object->size >= SMALLEST_ARENA &&
                                   access->high - access->low <= object->size / ARENA_PIECES));
}

/* An arena is declared with a wide number for the sake of its alignment. */
bool infer_is_arena(const object_t *object, const access_t *access)
{
    const strata_layout_t *item = object->public.layout;
    if (object->public.region == STRATA_REGION_STACK ||
        object->public.region == STRATA_REGION_POOL || object->public.size < SMALLEST_ARENA ||
        item->form == STRATA_FORM_RECORD || item->size < sizeof(double))
        return false;
    hearing_t hearing = {.object = object, .access = access};
    hear_views(&hearing);
    return hearing.cleared || may_be_carved(&hearing);
}

misfit_t infer(object_t *object, const access_t *access, misfit_t misfit, unsigned *work)
{
    const misfit_t none = {FIT_GOOD, 0, NULL};
    hearing_t hearing = {.object = object, .access = access};
    *work = hear_views(&hearing);
    if (hearing.cleared) {
        *object = hearing.seen;
        return none;
    }
    /* A pointer that the optimiser has dropped may be the one that agrees. */
    bool carved = may_be_carved(&hearing);
    hearing.doubtful |= carved;
    bool at_start = access->low == object->public.start;
    bool in_first = misfit.fit != FIT_GOOD &&
                    misfit.address - object->public.start < object->public.layout->size;
    bool exact = object->public.exact_type && !object->work_array;
    object->public.exact_type &=
        !carved && (!hearing.doubtful || at_start) && (!object->guessed_count || in_first);
    if (misfit.fit != FIT_GOOD && (!hearing.doubtful || (exact && at_start)) &&
        (!object->guessed_count || reaches(object, access) || (exact && in_first)))
        return misfit;
    if (!hearing.doubtful && hearing.misfit.fit != FIT_GOOD && !object->work_array) {
        *object = hearing.seen;
        return hearing.misfit;
    }
    object_set_type(object, NULL, 0);
    return none;
}
