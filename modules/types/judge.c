/* Nearly every buffer passes at once. Any other is looked at again with no cache, and with all the
 * evidence that might clear it. */
#include "judge.h"

#include "findings.h"
#include "infer.h"
#include "mention.h"
#include "table.h"

#include <stdlib.h>
#include <strata/hash.h>

enum {
    HEARINGS = 8, /* of one case in a row; then only at each power of two, and for new buffers */

    /* New buffers of one case may take this much work, and then a unit for every few calls. */
    FIRST_CREDIT = 4096,
    CALLS_PER_CREDIT = 4,

    OUTCOME_SETS = 256,
    OUTCOME_WAYS = 4,
    OUTCOME_GUILTY = 1,
    OUTCOME_TYPED = 2,
    OUTCOME_FLAGS = 3,
};

/* What came of one kind of access to one object, at one call. */
typedef struct verdict {
    _Atomic uint64_t times, work;
    _Atomic unsigned latest;    /* the flags of an outcome */
    finding_t *_Atomic finding; /* the first, which stands for its repeats */
} verdict_t;

static table_t verdicts;

/* Of the buffers that were heard lately: a hash of each, with the flags in its lowest bits. */
static _Atomic uint64_t outcomes[OUTCOME_SETS][OUTCOME_WAYS];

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
    uint64_t key = strata_mix(0, charge);
    for (size_t i = 0; i < sizeof(parts) / sizeof(*parts); i++)
        key = strata_mix(key, parts[i]);
    return table_get(&verdicts, key, sizeof(verdict_t));
}

static bool is_due(verdict_t *verdict, bool is_new)
{
    uint64_t times = atomic_fetch_add_explicit(&verdict->times, 1, memory_order_relaxed);
    return times < HEARINGS || (times & (times - 1)) == 0 ||
           (is_new && verdict->work < FIRST_CREDIT + times / CALLS_PER_CREDIT);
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

/* A near fit is a warning, however exact the type is. */
static verdict_t *verdict_on_type(const object_t *object, const access_t *access, fit_t fit)
{
    return verdict_for(object, access, 2U * fit + (fit != FIT_NEAR && object->public.exact_type));
}

/* Returns the flags of the outcome. */
static unsigned hear_type(verdict_t *verdict, object_t object, const access_t *access,
                          misfit_t misfit)
{
    unsigned work = 0;
    if (object.public.region == STRATA_REGION_HEAP || object.work_array)
        misfit = infer(&object, access, misfit, &work);
    else if (infer_is_arena(&object, access))
        object.public.exact_type = false;
    if (misfit.fit != FIT_GOOD)
        convict(verdict, finding_of_misfit(&object, access, misfit));
    verdict->work += work;
    unsigned outcome = (misfit.fit != FIT_GOOD ? OUTCOME_GUILTY : 0) |
                       (depth_of(&object) == CHECKED_TYPE ? OUTCOME_TYPED : 0);
    verdict->latest = outcome;
    return outcome;
}

/* Its own place, else an empty one, else one that varies with `turn`. */
static _Atomic uint64_t *place_of_outcome(uint64_t hash, uint64_t turn)
{
    _Atomic uint64_t *set = outcomes[(hash >> 32) % OUTCOME_SETS];
    for (_Atomic uint64_t *place = set; place < set + OUTCOME_WAYS; place++)
        if (*place == 0 || (*place ^ hash) <= OUTCOME_FLAGS)
            return place;
    return &set[strata_mix(hash, turn) % OUTCOME_WAYS];
}

/* For a misfit, or for a heap block of unknown type. */
static depth_t judge_type(const object_t *object, const access_t *access, misfit_t misfit)
{
    verdict_t *verdict = verdict_on_type(object, access, misfit.fit);
    if (verdict == NULL)
        return CHECKED_EXTENT;
    uint64_t hash = strata_mix(strata_mix(strata_mix(0, (uintptr_t)verdict), object->public.start),
                               object->public.size);
    _Atomic uint64_t *kept = place_of_outcome(hash, verdict->times);
    uint64_t outcome = atomic_load_explicit(kept, memory_order_relaxed);
    bool is_new = (outcome ^ hash) > OUTCOME_FLAGS;
    if (is_due(verdict, is_new)) {
        outcome = hear_type(verdict, *object, access, misfit);
        *kept = (hash & ~(uint64_t)OUTCOME_FLAGS) | outcome;
    } else {
        outcome = is_new ? verdict->latest : outcome;
        if (outcome & OUTCOME_GUILTY)
            finding_report(verdict->finding);
    }
    return outcome & OUTCOME_TYPED ? CHECKED_TYPE : CHECKED_EXTENT;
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
    fit_t fit = overruns(object, access) ? FIT_BAD : compare(object, access).fit;
    /* Programs that work may have another sign in every message, and must not crawl for it. */
    const verdict_t *verdict = fit == FIT_NEAR ? verdict_on_type(object, access, fit) : NULL;
    if (verdict != NULL && verdict->times >= HEARINGS && (verdict->latest & OUTCOME_GUILTY)) {
        finding_report(verdict->finding);
        return CHECKED_TYPE;
    }
    if (fit != FIT_GOOD)
        return hear(anchor, access, bounded);
    if (lacks_type(object, access))
        return judge_type(object, access, (misfit_t){FIT_GOOD, 0, NULL});
    return depth_of(object);
}
