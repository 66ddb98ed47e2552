/* Merges equal findings over repeats and ranks. */
#include "tool/report/analyses/events.h"

#include "tool/report/reader/process.h"

#include <sys/param.h>

static void count_finding(events_t *events, const finding_t *finding)
{
    const uintptr_t key[] = {(uintptr_t)finding->kind,  (uintptr_t)finding->message,
                             (uintptr_t)finding->call,  (uintptr_t)finding->where,
                             (uintptr_t)finding->blame, (uintptr_t)finding->severity};
    bool added;
    finding_t *merged = map_get(&events->findings, key, sizeof(key), sizeof(*merged), &added);
    if (added) {
        *merged = *finding;
        merged->ranks = (ranks_t){0};
        merged->count = 0;
    }
    merged->count += finding->count;
    merged->order = MIN(merged->order, finding->order);
    ranks_merge(&merged->ranks, &finding->ranks);
}

static finding_t read_finding(cursor_t *body, const payload_t *event, uint32_t rank, pool_t *pool)
{
    finding_t finding = {.count = 1};
    finding.kind = cursor_text(body, pool);
    bool error = cursor_number(body) == STRATA_ERROR;
    finding.severity = error ? STRATA_ERROR : STRATA_WARNING;
    finding.precedence = error ? PRECEDENCE_MODULE_ERROR : PRECEDENCE_MODULE_WARNING;
    uint64_t blame = cursor_number(body);
    finding.blame = blame <= STRATA_BLAME_LIBRARY ? (strata_blame_t)blame : STRATA_BLAME_UNKNOWN;
    finding.message = cursor_text(body, pool);

    const char *call = cursor_text(body, pool);
    const place_t *place = payload_place(event, cursor_location(body), call);
    finding.call = call[0] != '\0' ? call : NULL;
    finding.where = place != NULL && place->application ? place : NULL;
    uint32_t own_rank = process_rank_of(cursor_number(body));
    ranks_add(&finding.ranks, own_rank != RANK_UNKNOWN ? own_rank : rank);
    return finding;
}

void events_add(events_t *events, const payload_t *event, uint64_t order, uint32_t rank,
                gaps_t *gaps, pool_t *pool)
{
    cursor_t sections = payload_sections(event);
    for (section_t section; cursor_section(&sections, RECORD_SECTION_FINDING, &section);) {
        if (!gaps_check_version(gaps, rank, &section, 1, pool))
            continue;
        finding_t finding = read_finding(&section.body, event, rank, pool);
        finding.order = order;
        if (section.body.failed)
            gaps_add(gaps, rank, "hold a finding that is cut short");
        else
            count_finding(events, &finding);
        ranks_free(&finding.ranks);
    }
}

void events_merge(events_t *into, const events_t *from)
{
    for (size_t i = 0; i < from->findings.count; i++)
        count_finding(into, map_at(&from->findings, i));
}

void events_conclude(const events_t *events, findings_t *findings)
{
    for (size_t i = 0; i < events->findings.count; i++) {
        const finding_t *finding = map_at(&events->findings, i);
        findings_add(findings, *finding, &finding->ranks);
    }
}

void events_free(events_t *events)
{
    for (size_t i = 0; i < events->findings.count; i++)
        ranks_free(&((finding_t *)map_at(&events->findings, i))->ranks);
    map_free(&events->findings);
}
