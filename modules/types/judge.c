/* Nearly every buffer passes at once. Any other is looked at again with no cache, and with all the
 * evidence that might clear it. */
#include "judge.h"

#include "findings.h"
#include "infer.h"
#include "mention.h"
#include "table.h"

#include <stdlib.h>

enum {
    HEARINGS = 8 /* of one case in a row; then only at each power of two */
};

/* What came of one kind of access to one object, at one call. */
typedef struct verdict {
    _Atomic uint64_t times;
    _Atomic depth_t depth;
    _Atomic bool guilty;
    finding_t *_Atomic finding; /* the first, which stands for its repeats */
} verdict_t;

static table_t verdicts;

static bool overruns(const object_t *object, const access_t *access)
{
    return access->low < object->public.start || access->high > object_end(object);
}

static depth_t depth_of(const object_t *object)
{
    return object->public.layout != NULL ? CHECKED_TYPE : CHECKED_EXTENT;
}

/* The key has nothing that a loop can vary without end. */
static verdict_t *verdict_for(const object_t *object, const access_t *access, uint64_t charge)
{
    const uint64_t parts[] = {(uintptr_t)types.callsites->current(),
                              (uintptr_t)access->function,
                              (uintptr_t)access->role,
                              (uintptr_t)access->type->basic,
                              (uintptr_t)object->public.name,
                              (uintptr_t)object->public.layout,
                              object->site};
    uint64_t key = table_mix(0, charge);
    for (size_t i = 0; i < sizeof(parts) / sizeof(*parts); i++)
        key = table_mix(key, parts[i]);
    return table_get(&verdicts, key, sizeof(verdict_t));
}

static bool is_due(verdict_t *verdict)
{
    uint64_t times = atomic_fetch_add_explicit(&verdict->times, 1, memory_order_relaxed);
    return times < HEARINGS || (times & (times - 1)) == 0;
}

static void convict(verdict_t *verdict, finding_t *finding)
{
    finding_t *none = NULL;
    finding_report(finding);
    if (!atomic_compare_exchange_strong(&verdict->finding, &none, finding))
        free(finding);
}

static void judge_extent(const object_t *object, const access_t *access, bool bounded)
{
    bool proven = bounded && object->public.exact_size;
    verdict_t *verdict = verdict_for(object, access, 16U + proven);
    if (verdict != NULL && verdict->finding != NULL)
        finding_report(verdict->finding);
    else if (verdict != NULL)
        convict(verdict, finding_of_overrun(object, access, proven));
}

/* For a misfit, or for a heap block of unknown type. */
static depth_t judge_type(const object_t *found, const access_t *access, misfit_t misfit)
{
    verdict_t *verdict = verdict_for(found, access, 2U * misfit.fit + found->public.exact_type);
    if (verdict == NULL)
        return CHECKED_EXTENT;
    if (!is_due(verdict)) {
        if (verdict->guilty)
            finding_report(verdict->finding);
        return verdict->depth > CHECKED_EXTENT ? verdict->depth : CHECKED_EXTENT;
    }
    object_t object = *found;
    if (object.public.region == STRATA_REGION_HEAP || object.work_array)
        misfit = infer(&object, access, misfit);
    if (misfit.fit != FIT_GOOD)
        convict(verdict, finding_of_misfit(&object, access, misfit));
    verdict->guilty = misfit.fit != FIT_GOOD;
    verdict->depth = depth_of(&object);
    return depth_of(&object);
}

static bool lacks_type(const object_t *object, const access_t *access)
{
    const strata_basic_t *basic = access->type->basic;
    return object->public.region == STRATA_REGION_HEAP && object->public.layout == NULL &&
           (basic == NULL || basic->kind != STRATA_CLASS_BYTE);
}

static STRATA_COLD depth_t hear(uintptr_t anchor, const access_t *access, bool bounded)
{
    object_t objects[OBJECT_RIVALS];
    size_t count = object_prove(anchor, objects);
    if (count == 0)
        return CHECKED_NOTHING;
    const object_t *object = objects;
    misfit_t misfit = compare(object, access);
    /* A statement that names both the variable and the datatype is wrong, whichever led here. */
    bool explicit =
        misfit.fit != FIT_GOOD && mention_has_word(object->statement, misfit.basic->name);
    bool outside = overruns(object, access);
    for (const object_t *rival = objects + 1; rival < objects + count; rival++) {
        fit_t fit = overruns(rival, access) ? FIT_BAD : compare(rival, access).fit;
        if (fit == FIT_GOOD && !explicit)
            return rival->public.exact_size ? depth_of(rival) : CHECKED_NOTHING;
        outside &= fit == FIT_BAD;
        if (fit < misfit.fit && !explicit)
            misfit.fit = fit;
    }
    depth_t depth = depth_of(object);
    if (misfit.fit != FIT_GOOD || lacks_type(object, access))
        depth = judge_type(object, access, misfit);
    if (outside)
        judge_extent(object, access, bounded);
    return depth;
}

depth_t judge(const object_t *object, uintptr_t anchor, const access_t *access, bool bounded)
{
    if (overruns(object, access) || compare(object, access).fit != FIT_GOOD)
        return hear(anchor, access, bounded);
    if (lacks_type(object, access))
        return judge_type(object, access, (misfit_t){FIT_GOOD, 0, NULL});
    return depth_of(object);
}
