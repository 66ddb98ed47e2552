/* The list of findings. */
#include "tool/report/analyses/finding.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>

finding_t finding_copy(const finding_t *finding)
{
    finding_t copy = *finding;
    copy.ranks = (ranks_t){0};
    copy.files = NULL;
    copy.related = NULL;
    copy.facts = NULL;
    copy.file_count = copy.related_count = copy.fact_count = 0;
    ranks_merge(&copy.ranks, &finding->ranks);
    for (size_t i = 0; i < finding->file_count; i++)
        HEAP_PUSH(copy.files, copy.file_count) = finding->files[i];
    for (size_t i = 0; i < finding->fact_count; i++)
        HEAP_PUSH(copy.facts, copy.fact_count) = finding->facts[i];
    for (size_t i = 0; i < finding->related_count; i++) {
        related_t related = finding->related[i];
        related.ranks = (ranks_t){0};
        ranks_merge(&related.ranks, &finding->related[i].ranks);
        HEAP_PUSH(copy.related, copy.related_count) = related;
    }
    return copy;
}

void finding_free(finding_t *finding)
{
    ranks_free(&finding->ranks);
    for (size_t i = 0; i < finding->related_count; i++)
        ranks_free(&finding->related[i].ranks);
    free(finding->files);
    free(finding->related);
    free(finding->facts);
}

static void archive_related(archive_t *archive, void *item, void *context)
{
    related_t *related = item;
    (void)context;
    archive_ranks(archive, &related->ranks);
    archive_text(archive, &related->call);
    ARCHIVE_NUMBER(archive, related->shared);
}

static void archive_fact(archive_t *archive, void *item, void *context)
{
    fact_t *fact = item;
    (void)context;
    archive_name(archive, &fact->name);
    archive_text(archive, &fact->text);
    ARCHIVE_SIGNED(archive, fact->number);
}

void finding_archive(archive_t *archive, finding_t *finding)
{
    archive_name(archive, &finding->kind);
    ARCHIVE_BELOW(archive, finding->severity, STRATA_ERROR + 1);
    ARCHIVE_BELOW(archive, finding->blame, STRATA_BLAME_LIBRARY + 1);
    if (archive->reading)
        finding->precedence = finding_module_precedence(finding->severity);
    ARCHIVE_NUMBER(archive, finding->order);
    archive_ranks(archive, &finding->ranks);
    ARCHIVE_NUMBER(archive, finding->count);
    archive_name(archive, &finding->message);
    archive_text(archive, &finding->call);
    archive_place(archive, &finding->where);
    ARCHIVE_ARRAY(archive, finding->related, finding->related_count, archive_related, NULL);
    ARCHIVE_ARRAY(archive, finding->facts, finding->fact_count, archive_fact, NULL);
}

const fact_t *finding_fact(const finding_t *finding, const char *name)
{
    for (size_t i = 0; i < finding->fact_count; i++)
        if (strcmp(finding->facts[i].name, name) == 0)
            return &finding->facts[i];
    return NULL;
}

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

void findings_remove(findings_t *findings, size_t index)
{
    finding_free(&findings->items[index]);
    for (findings->count--; index < findings->count; index++)
        findings->items[index] = findings->items[index + 1];
}

void findings_free(findings_t *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        finding_free(&findings->items[i]);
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
