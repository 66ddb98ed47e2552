/* Hands each step to every analysis. */
#include "tool/report/analyses/summary.h"

#include "tool/report/archive/parts.h"
#include "tool/report/base/heap.h"
#include "tool/report/methods/method.h"

#include <stdlib.h>

void summary_add_process(summary_t *summary, const process_t *process, const study_t *study)
{
    pool_t *pool = study->pool;
    world_add(&summary->world, process);
    ending_add(&summary->ending, process);
    profile_add(&summary->profile, process, &summary->gaps, pool);
    coverage_add(&summary->coverage, process, &summary->gaps, pool);
    if (process->truncated)
        gaps_add(&summary->gaps, process->rank,
                 "lack a module's data, which was too large to save");
    if (process->payload.lacks_common)
        gaps_add(&summary->gaps, process->rank,
                 "lack data that their node's file should hold once for all of them");
    for (const method_t *const *method = methods_all(); *method != NULL; method++)
        if ((*method)->add_process != NULL)
            (*method)->add_process(summary_state(summary, *method), process, summary, study);
}

void summary_add_event(summary_t *summary, const payload_t *event, event_source_t source,
                       const study_t *study)
{
    events_add(&summary->events, event, source, &summary->gaps, study->pool);
    for (const method_t *const *method = methods_all(); *method != NULL; method++)
        if ((*method)->add_event != NULL)
            (*method)->add_event(summary_state(summary, *method), event, source, summary, study);
}

void summary_merge(summary_t *into, const summary_t *from)
{
    world_merge(&into->world, &from->world);
    ending_merge(&into->ending, &from->ending);
    events_merge(&into->events, &from->events);
    profile_merge(&into->profile, &from->profile);
    coverage_merge(&into->coverage, &from->coverage);
    gaps_merge(&into->gaps, &from->gaps);
    for (const method_t *const *method = methods_all(); *method != NULL; method++) {
        const void *state = summary_peek(from, *method);
        if (state != NULL && (*method)->merge != NULL)
            (*method)->merge(summary_state(into, *method), state);
    }
}

static void archive_profile(archive_t *archive, void *profile)
{
    profile_archive(archive, profile);
}

void summary_archive(archive_t *archive, summary_t *summary)
{
    const part_t fixed[] = {
        {"world", 0, world_archive, &summary->world},
        {"ending", 0, ending_archive, &summary->ending},
        {"events", 0, events_archive, &summary->events},
        {"profile", 0, archive_profile, &summary->profile},
        {"coverage", 0, coverage_archive, &summary->coverage},
        {"gaps", 0, gaps_archive, &summary->gaps},
    };
    part_t *parts = NULL;
    size_t count = 0;
    for (size_t i = 0; i < sizeof(fixed) / sizeof(*fixed); i++)
        HEAP_PUSH(parts, count) = fixed[i];
    for (const method_t *const *each = methods_all(); *each != NULL; each++) {
        const method_t *method = *each;
        if (method->archive != NULL)
            HEAP_PUSH(parts, count) = (part_t){method->name, method->archive_version,
                                               method->archive, summary_state(summary, method)};
    }
    archive_parts(archive, parts, count);
    free(parts);
}

outcome_t summary_conclude(summary_t *summary, findings_t *findings, const study_t *study)
{
    pool_t *pool = study->pool;
    events_conclude(&summary->events, findings, pool);
    profile_conclude(&summary->profile);
    ending_settle(&summary->ending);
    conclusion_t conclusion = {study, summary, findings,
                               ending_conclude(&summary->ending, findings, pool)};
    for (const method_t *const *method = methods_all(); *method != NULL; method++) {
        void *state = summary_state(summary, *method);
        if ((*method)->conclude != NULL)
            (*method)->conclude(state, &conclusion);
    }
    gaps_conclude(&summary->gaps, findings, pool);
    return conclusion.outcome;
}

void summary_free(summary_t *summary)
{
    world_free(&summary->world);
    ending_free(&summary->ending);
    events_free(&summary->events);
    profile_free(&summary->profile);
    coverage_free(&summary->coverage);
    gaps_free(&summary->gaps);
    for (const method_t *const *method = methods_all(); *method != NULL; method++)
        if ((*method)->free != NULL && summary_peek(summary, *method) != NULL)
            (*method)->free(summary_state(summary, *method));
    map_free(&summary->states);
}
