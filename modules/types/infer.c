/* Heap memory has the type that the program uses it with, and a pointer may be stale. So one
 * pointer that agrees with the datatype clears an access, whatever the others say. */
#include "infer.h"

#include "views.h"

typedef struct hearing {
    const object_t *object;
    const access_t *access;
    bool cleared, doubtful;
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

static bool hear_view(const view_t *view, void *context)
{
    hearing_t *hearing = context;
    const access_t *access = hearing->access;
    object_t seen = *hearing->object;
    uintptr_t address = view->address != 0 ? view->address : access->low;
    object_set_type(&seen, view->layout, address - seen.public.start);
    if (!reaches(&seen, access))
        return true;
    seen.public.exact_type = false;
    seen.public.name = view->name;
    misfit_t misfit = compare(&seen, access);
    bool is_storage = seen.public.layout->form == STRATA_FORM_STORAGE;
    if (view->address == 0) {
        hearing->doubtful |= misfit.fit == FIT_GOOD && !is_storage;
    } else if (misfit.fit == FIT_GOOD) {
        hearing->cleared = true;
        hearing->seen = seen;
    } else if (hearing->misfit.fit == FIT_GOOD &&
               (address == seen.public.start || address == access->low)) {
        hearing->misfit = misfit;
        hearing->seen = seen;
    }
    return !hearing->cleared;
}

misfit_t infer(object_t *object, const access_t *access, misfit_t misfit)
{
    const misfit_t none = {FIT_GOOD, 0, NULL};
    hearing_t hearing = {.object = object, .access = access};
    views_visit(object, (uintptr_t)types.callsites->current()->address, hear_view, &hearing);
    if (hearing.cleared) {
        *object = hearing.seen;
        return none;
    }
    /* A pointer that the optimiser has dropped may be the one that agrees. */
    bool at_start = access->low == object->public.start;
    bool in_first = misfit.fit != FIT_GOOD &&
                    misfit.address - object->public.start < object->public.layout->size;
    bool exact = object->public.exact_type && !object->work_array;
    object->public.exact_type &=
        (!hearing.doubtful || at_start) && (!object->guessed_count || in_first);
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
