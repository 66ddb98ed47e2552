/* Makes one finding of each group of deviations. */
#include "tool/report/base/heap.h"
#include "tool/report/methods/scale/scale.h"

#include <math.h>
#include <stdlib.h>

enum {
    RELATED_LIMIT = 8,
};

typedef struct group {
    const outlook_t *outlook;
    const deviation_t *items;
    size_t count;
    pool_t *pool;
} group_t;

const char *deviation_unit(const deviation_t *deviation)
{
    if (deviation->feature->part == PART_BLOCK)
        return "runs";
    return deviation->quantity == QUANTITY_SIZE ? "bytes" : "calls";
}

static const char *amount(double value, pool_t *pool)
{
    return pool_format(pool, value >= 100 ? "%.0f" : "%.3g", value);
}

/* "MPI_Send was called 40 times on rank 3" */
static const char *what_happened(const group_t *group, const deviation_t *deviation)
{
    pool_t *pool = group->pool;
    bool block = deviation->feature->part == PART_BLOCK;
    const char *subject = block ? "a branch" : deviation->feature->call;
    const char *observed = amount(deviation->observed, pool);
    const char *ranks = ranks_phrase(&deviation->ranks, pool);
    const char *scope = deviation->aspect == ASPECT_TOTAL  ? "in all"
                        : deviation->aspect == ASPECT_MEAN ? "on average over the ranks"
                                                           : pool_format(pool, "on %s", ranks);
    if (deviation->quantity == QUANTITY_SIZE)
        return pool_format(pool, "%s has %s bytes a call %s", subject, observed, scope);
    if (deviation->change == CHANGE_VANISHED)
        return pool_format(pool, "%s is never %s on %s", subject, block ? "taken" : "called",
                           ranks);
    return pool_format(pool, "%s is %s %s time%s %s", subject, block ? "taken" : "called", observed,
                       deviation->observed == 1 ? "" : "s", scope);
}

static const char *what_was_expected(const group_t *group, const deviation_t *deviation)
{
    const char *predicted = amount(deviation->predicted, group->pool);
    if (deviation->change == CHANGE_APPEARED)
        return "0, as in every baseline";
    if (pool_text(group->pool, deviation->curve) == predicted)
        return pool_format(group->pool, "%s, a constant", predicted);
    return pool_format(group->pool, "%s, by the curve %s", predicted, deviation->curve);
}

/* A new branch says little by itself, so the first call that has changed with it is named too. */
static const char *message_of(const group_t *group)
{
    const deviation_t *head = group->items, *call = NULL, *lost = NULL;
    const outlook_t *outlook = group->outlook;
    for (size_t i = group->count; i-- > 1;) {
        const deviation_t *other = &group->items[i];
        if (other->feature->part != PART_BLOCK && !other->supports)
            *(other->change == CHANGE_VANISHED ? &lost : &call) = other;
    }
    char *text = heap_format("at %s, %s; predicted: %s",
                             controls_phrase(&outlook->training.target->controls, group->pool),
                             what_happened(group, head), what_was_expected(group, head));
    if (head->feature->part == PART_BLOCK && call != NULL)
        heap_append(&text, ". With it, %s; predicted: %s", what_happened(group, call),
                    what_was_expected(group, call));
    if (head->change == CHANGE_APPEARED && lost != NULL)
        heap_append(&text, ". Elsewhere, %s; predicted: %s", what_happened(group, lost),
                    what_was_expected(group, lost));
    if (head->change == CHANGE_APPEARED && outlook->shape.leaves_powers)
        heap_append(&text, ". Note that all baselines had a power of two of ranks");
    return pool_take(group->pool, text);
}

/* The outermost call on the head's path under which every path is in the group: where its path
 * parts from the healthy ones. NULL if that is the MPI call itself. */
static const place_t *parting_of(const group_t *group)
{
    const census_t *census = group->items->census;
    map_t members = {0}, healthy = {0};
    for (size_t i = 0; i < group->count; i++)
        map_get(&members, &group->items[i].feature->identity, sizeof(uint64_t), 1, NULL);
    for (size_t i = 0; i < census->features.count; i++) {
        const feature_t *feature = map_at(&census->features, i);
        bool added = feature->part != PART_LOCAL &&
                     map_find(&members, &feature->identity, sizeof(uint64_t)) == NULL;
        for (const caller_t *caller = census_caller(census, feature->frame);
             caller != NULL && added; caller = census_caller(census, caller->outer))
            map_get(&healthy, &caller->identity, sizeof(uint64_t), 1, &added);
    }
    const caller_t *caller = census_caller(census, group->items->feature->frame), *parting = NULL;
    for (size_t depth = 0; caller != NULL && depth < DEPTH_LIMIT; depth++) {
        caller = census_caller(census, caller->outer);
        if (caller != NULL && map_find(&healthy, &caller->identity, sizeof(uint64_t)) == NULL)
            parting = caller;
    }
    map_free(&members);
    map_free(&healthy);
    return parting != NULL ? census_place(census, parting->build, parting->offset, group->pool)
                           : NULL;
}

static void relate(finding_t *finding, const place_t *where, const char *call, const ranks_t *ranks)
{
    bool known = where == NULL || where == finding->where;
    for (size_t i = 0; i < finding->related_count; i++) {
        related_t *other = &finding->related[i];
        known |= other->where == where;
        if (other->where == where && other->call == NULL)
            other->call = call;
    }
    if (known || finding->related_count == RELATED_LIMIT)
        return;
    related_t related = {.call = call, .where = where};
    ranks_merge(&related.ranks, ranks);
    HEAP_PUSH(finding->related, finding->related_count) = related;
}

/* The calls come before the blocks, of which one fault may have hundreds. */
static void relate_all(finding_t *finding, const group_t *group)
{
    const deviation_t *head = group->items;
    relate(finding, head->where, head->feature->call, &head->ranks);
    if (head->feature->part != PART_BLOCK)
        relate(finding, parting_of(group), NULL, &head->ranks);
    for (int blocks = 0; blocks < 2; blocks++)
        for (const deviation_t *other = head + 1; other < head + group->count; other++)
            if ((other->feature->part == PART_BLOCK) == blocks)
                relate(finding, other->where, other->feature->call, &other->ranks);
}

static void add_fact(finding_t *finding, const char *name, const char *text, double number)
{
    HEAP_PUSH(finding->facts, finding->fact_count) =
        (fact_t){name, text, llround(fmin(number, 0x1p62))};
}

static void report_group(const group_t *group, findings_t *findings)
{
    const deviation_t *head = group->items;
    const place_t *where = NULL;
    if (head->feature->part == PART_BLOCK && is_presence(head))
        where = scale_decision(head->census, head->feature, group->pool);
    where = where != NULL ? where : head->where;
    finding_t *finding =
        findings_add(findings,
                     (finding_t){.kind = "scaling",
                                 .severity = STRATA_WARNING,
                                 .blame = STRATA_BLAME_APPLICATION,
                                 .precedence = PRECEDENCE_INFERENCE,
                                 .order = head->finding,
                                 .message = message_of(group),
                                 .call = head->feature->call,
                                 .where = where && where->application ? where : NULL},
                     &head->ranks);
    relate_all(finding, group);
    add_fact(finding, "predicted", NULL, head->predicted);
    add_fact(finding, "observed", NULL, head->observed);
    add_fact(finding, "unit", deviation_unit(head), 0);
    add_fact(finding, "curve", head->curve, 0);
    add_fact(finding, "features", NULL, (double)group->count);
}

void scale_report(const outlook_t *outlook, findings_t *findings, pool_t *pool)
{
    const deviation_t *all = outlook->deviations;
    for (size_t first = 0, next = 0; first < outlook->deviation_count && all[first].finding != 0;
         first = next) {
        while (next < outlook->deviation_count && all[next].finding == all[first].finding)
            next++;
        report_group(&(group_t){outlook, all + first, next - first, pool}, findings);
    }
}
