/* The list of findings. */
#include "tool/report/analyses/finding.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>

finding_t *findings_add(findings_t *findings, finding_t finding, const ranks_t *ranks)
{
    finding.ranks = (ranks_t){0};
    ranks_merge(&finding.ranks, ranks);
    HEAP_PUSH(findings->items, findings->count) = finding;
    return &findings->items[findings->count - 1];
}

finding_t *findings_add_incomplete(findings_t *findings, precedence_t precedence,
                                   const ranks_t *ranks, const char *message)
{
    finding_t finding = {.kind = "incomplete", .precedence = precedence, .message = message};
    return findings_add(findings, finding, ranks);
}

static int compare_findings(const void *left, const void *right)
{
    const finding_t *a = left, *b = right;
    int order = ORDER(a->precedence, b->precedence);
    order = order != 0 ? order : ORDER(a->job, b->job);
    order = order != 0 ? order : ORDER(a->order, b->order);
    order = order != 0 ? order : ORDER(ranks_first(&a->ranks), ranks_first(&b->ranks));
    order = order != 0 ? order : strcmp(a->message, b->message);
    return order != 0 ? order : place_compare(a->where, b->where);
}

void findings_sort(findings_t *findings)
{
    heap_sort(findings->items, findings->count, sizeof(finding_t), compare_findings);
}

bool findings_have_error(const findings_t *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].severity == STRATA_ERROR)
            return true;
    return false;
}

void findings_free(findings_t *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        ranks_free(&findings->items[i].ranks);
        free(findings->items[i].files);
    }
    free(findings->items);
}

const char *finding_severity_name(const finding_t *finding)
{
    return finding->severity == STRATA_ERROR ? "error" : "warning";
}

const char *finding_blame_name(const finding_t *finding)
{
    static const char *const names[] = {[STRATA_BLAME_UNKNOWN] = "unknown",
                                        [STRATA_BLAME_APPLICATION] = "application",
                                        [STRATA_BLAME_LIBRARY] = "library"};
    return names[finding->blame];
}
