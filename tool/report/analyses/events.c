/* Merges equal findings over repeats and ranks. What other ranks add to a finding, the places of
 * its related calls and a better blame, is known only at the end, so they are merged again then. */
#include "tool/report/analyses/events.h"

#include "tool/report/base/heap.h"
#include "tool/report/reader/process.h"

#include <stdlib.h>
#include <string.h>

typedef struct recorded {
    finding_t finding;
    const char *key;
    uint64_t cause;
    uint64_t culprits; /* leading related calls that stand for its ranks and place */
} recorded_t;

typedef struct blame {
    uint64_t cause;
    strata_blame_t blame;
    const char *reason;
} blame_t;

static recorded_t *find_equal(map_t *map, const recorded_t *recorded, bool *added)
{
    const finding_t *finding = &recorded->finding;
    const uint64_t fixed[] = {(uintptr_t)finding->kind, (uintptr_t)recorded->key,
                              (uintptr_t)finding->call, (uintptr_t)finding->where,
                              finding->blame,           finding->severity,
                              recorded->cause,          recorded->culprits};
    size_t size = sizeof(fixed) + finding->related_count * 3 * sizeof(uint64_t);
    uint64_t *key = memcpy(heap_zeroed(size), fixed, sizeof(fixed));
    uint64_t *next = key + sizeof(fixed) / sizeof(*key);
    for (size_t i = 0; i < finding->related_count; i++) {
        *next++ = (uintptr_t)finding->related[i].call;
        *next++ = (uintptr_t)finding->related[i].where;
        *next++ = finding->related[i].shared;
    }
    recorded_t *equal = map_get(map, key, size, sizeof(*equal), added);
    free(key);
    return equal;
}

static bool is_earlier(const finding_t *a, const finding_t *b)
{
    return a->order != b->order ? a->order < b->order : strcmp(a->message, b->message) < 0;
}

static void count_finding(map_t *map, const recorded_t *recorded)
{
    bool added;
    recorded_t *equal = find_equal(map, recorded, &added);
    recorded_t old = *equal;
    const finding_t *other = &recorded->finding;
    if (added || is_earlier(other, &old.finding)) {
        *equal = *recorded;
        equal->finding = finding_copy(other);
        other = added ? NULL : &old.finding;
    }
    if (other == NULL)
        return;
    finding_t *merged = &equal->finding;
    merged->count += other->count;
    ranks_merge(&merged->ranks, &other->ranks);
    for (size_t i = 0; i < merged->related_count; i++)
        ranks_merge(&merged->related[i].ranks, &other->related[i].ranks);
    if (other == &old.finding)
        finding_free(&old.finding);
}

static void count_blame(events_t *events, const blame_t *blame)
{
    bool added;
    blame_t *kept =
        map_get(&events->blames, &blame->cause, sizeof(blame->cause), sizeof(*kept), &added);
    if (added || strcmp(blame->reason, kept->reason) < 0)
        *kept = *blame;
}

static strata_blame_t read_blame(cursor_t *body)
{
    uint64_t blame = cursor_number(body);
    return blame <= STRATA_BLAME_LIBRARY ? (strata_blame_t)blame : STRATA_BLAME_UNKNOWN;
}

static const char *unless_empty(const char *text)
{
    return text[0] != '\0' ? text : NULL;
}

static uint64_t repeats_of(uint64_t identity, const payload_t *snapshot)
{
    cursor_t sections = snapshot != NULL ? payload_sections(snapshot) : (cursor_t){0};
    section_t section;
    if (identity == 0 || !cursor_section(&sections, RECORD_SECTION_REPEATS, &section))
        return 0;
    while (section.version == 1 && section.body.left > 0 && !section.body.failed) {
        bool found = cursor_number(&section.body) == identity;
        uint64_t repeats = cursor_number(&section.body);
        if (found)
            return repeats;
    }
    return 0;
}

static void read_lists(cursor_t *body, finding_t *finding, pool_t *pool)
{
    for (uint64_t left = cursor_number(body); left > 0 && !body->failed; left--) {
        related_t related = {0};
        ranks_add(&related.ranks, process_rank_of(cursor_number(body)));
        related.call = unless_empty(cursor_text(body, pool));
        related.shared = cursor_number(body);
        HEAP_PUSH(finding->related, finding->related_count) = related;
    }
    for (uint64_t left = cursor_number(body); left > 0 && !body->failed; left--) {
        fact_t fact = {.name = cursor_text(body, pool)};
        bool is_text = cursor_number(body) != 0;
        const char *text = cursor_text(body, pool);
        fact.text = is_text ? text : NULL;
        fact.number = (int64_t)cursor_number(body);
        HEAP_PUSH(finding->facts, finding->fact_count) = fact;
    }
}

static recorded_t read_finding(cursor_t *body, const payload_t *event, event_source_t source,
                               pool_t *pool)
{
    finding_t finding = {.count = 1, .order = source.order};
    finding.kind = cursor_text(body, pool);
    bool error = cursor_number(body) == STRATA_ERROR;
    finding.severity = error ? STRATA_ERROR : STRATA_WARNING;
    finding.precedence = finding_module_precedence(finding.severity);
    finding.blame = read_blame(body);
    finding.message = cursor_text(body, pool);

    const char *call = cursor_text(body, pool);
    const place_t *place = payload_place(event, cursor_location(body), call);
    finding.call = unless_empty(call);
    finding.where = place != NULL && place->application ? place : NULL;
    uint32_t own_rank = process_rank_of(cursor_number(body));
    ranks_add(&finding.ranks, own_rank != RANK_UNKNOWN ? own_rank : source.rank);
    if (body->left == 0)
        return (recorded_t){finding, finding.message, 0, 0};

    finding.count += repeats_of(cursor_number(body), source.snapshot);
    const char *key = unless_empty(cursor_text(body, pool));
    uint64_t cause = cursor_number(body);
    read_lists(body, &finding, pool);
    uint64_t culprits = body->left > 0 ? cursor_number(body) : 0;
    return (recorded_t){finding, key != NULL ? key : finding.message, cause,
                        culprits <= finding.related_count ? culprits : 0};
}

void events_add(events_t *events, const payload_t *event, event_source_t source, gaps_t *gaps,
                pool_t *pool)
{
    cursor_t sections = payload_sections(event);
    for (section_t section; cursor_section(&sections, RECORD_SECTION_FINDING, &section);) {
        if (!gaps_check_version(gaps, source.rank, &section, 1, pool))
            continue;
        recorded_t recorded = read_finding(&section.body, event, source, pool);
        if (section.body.failed)
            gaps_add(gaps, source.rank, "hold a finding that is cut short");
        else
            count_finding(&events->findings, &recorded);
        finding_free(&recorded.finding);
    }
    sections = payload_sections(event);
    for (section_t section; cursor_section(&sections, RECORD_SECTION_BLAME, &section);) {
        blame_t blame = {.cause = cursor_number(&section.body)};
        blame.blame = read_blame(&section.body);
        blame.reason = cursor_text(&section.body, pool);
        if (gaps_check_version(gaps, source.rank, &section, 1, pool) && !section.body.failed)
            count_blame(events, &blame);
    }
    shared_add(&events->shared, event);
}

void events_merge(events_t *into, const events_t *from)
{
    for (size_t i = 0; i < from->findings.count; i++)
        count_finding(&into->findings, map_at(&from->findings, i));
    for (size_t i = 0; i < from->blames.count; i++)
        count_blame(into, map_at(&from->blames, i));
    shared_merge(&into->shared, &from->shared);
}

static void archive_recorded(archive_t *archive, void *item, void *events)
{
    recorded_t *recorded = item;
    finding_archive(archive, &recorded->finding);
    archive_name(archive, &recorded->key);
    ARCHIVE_NUMBER(archive, recorded->cause);
    ARCHIVE_BELOW(archive, recorded->culprits, recorded->finding.related_count + 1);
    if (!archive->reading)
        return;
    count_finding(&((events_t *)events)->findings, recorded);
    finding_free(&recorded->finding);
}

static void archive_blame(archive_t *archive, void *item, void *events)
{
    blame_t *blame = item;
    ARCHIVE_NUMBER(archive, blame->cause);
    ARCHIVE_BELOW(archive, blame->blame, STRATA_BLAME_LIBRARY + 1);
    archive_name(archive, &blame->reason);
    if (archive->reading)
        count_blame(events, blame);
}

void events_archive(archive_t *archive, void *state)
{
    events_t *events = state;
    archive_map(archive, &events->findings, sizeof(recorded_t), archive_recorded, NULL, events);
    archive_map(archive, &events->blames, sizeof(blame_t), archive_blame, NULL, events);
    shared_archive(archive, &events->shared);
}

/* The ranks of the first of `count` related calls that is the same call as this one, or NULL. */
static ranks_t *ranks_of_equal(related_t *calls, size_t count, const related_t *related)
{
    for (size_t i = 0; i < count; i++)
        if (calls[i].call == related->call && calls[i].where == related->where)
            return &calls[i].ranks;
    return NULL;
}

/* For a finding that one rank wrote for others. */
static void adopt_culprits(finding_t *finding, uint64_t culprits)
{
    finding->where = finding->related[0].where;
    finding->call = finding->related[0].call;
    ranks_free(&finding->ranks);
    finding->ranks = (ranks_t){0};
    size_t kept = 0;
    for (size_t i = 0; i < finding->related_count; i++) {
        related_t related = finding->related[i];
        ranks_t *equal = ranks_of_equal(finding->related, kept, &related);
        if (i < culprits) {
            ranks_merge(&finding->ranks, &related.ranks);
            if (related.call == finding->call && related.where == finding->where)
                equal = &finding->ranks;
        }
        if (equal == NULL) {
            finding->related[kept++] = related;
            continue;
        }
        ranks_merge(equal, &related.ranks);
        ranks_free(&related.ranks);
    }
    finding->related_count = kept;
}

static void complete(events_t *events, recorded_t *recorded, pool_t *pool)
{
    finding_t *finding = &recorded->finding;
    for (size_t i = 0; i < finding->related_count; i++) {
        related_t *related = &finding->related[i];
        related->where = shared_place(&events->shared, related->shared,
                                      related->call != NULL ? related->call : pool_text(pool, ""));
        related->shared = 0;
    }
    if (recorded->culprits > 0)
        adopt_culprits(finding, recorded->culprits);
    recorded->culprits = 0;
    const blame_t *blame = map_find(&events->blames, &recorded->cause, sizeof(recorded->cause));
    if (recorded->cause != 0 && blame != NULL) {
        finding->blame = blame->blame;
        finding->message = pool_format(pool, "%s: %s", finding->message, blame->reason);
    }
    recorded->cause = 0;
}

void events_conclude(events_t *events, findings_t *findings, pool_t *pool)
{
    map_t merged = {0};
    for (size_t i = 0; i < events->findings.count; i++) {
        recorded_t recorded = *(const recorded_t *)map_at(&events->findings, i);
        recorded.finding = finding_copy(&recorded.finding);
        complete(events, &recorded, pool);
        count_finding(&merged, &recorded);
        finding_free(&recorded.finding);
    }
    for (size_t i = 0; i < merged.count; i++)
        HEAP_PUSH(findings->items, findings->count) = ((recorded_t *)map_at(&merged, i))->finding;
    map_free(&merged);
}

void events_free(events_t *events)
{
    for (size_t i = 0; i < events->findings.count; i++)
        finding_free(&((recorded_t *)map_at(&events->findings, i))->finding);
    map_free(&events->findings);
    map_free(&events->blames);
    shared_free(&events->shared);
}
