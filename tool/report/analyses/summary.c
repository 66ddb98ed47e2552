/* Hands each step to every analysis. */
#include "tool/report/analyses/summary.h"

void summary_add_process(summary_t *summary, const process_t *process, pool_t *pool)
{
    world_add(&summary->world, process);
    ending_add(&summary->ending, process);
    profile_add(&summary->profile, process, &summary->gaps, pool);
    coverage_add(&summary->coverage, process, &summary->gaps, pool);
    if (process->truncated)
        gaps_add(&summary->gaps, process->rank,
                 "lack a module's data, which was too large to save");
}

void summary_add_event(summary_t *summary, const payload_t *event, event_source_t source,
                       pool_t *pool)
{
    events_add(&summary->events, event, source, &summary->gaps, pool);
}

void summary_merge(summary_t *into, const summary_t *from)
{
    world_merge(&into->world, &from->world);
    ending_merge(&into->ending, &from->ending);
    events_merge(&into->events, &from->events);
    profile_merge(&into->profile, &from->profile);
    coverage_merge(&into->coverage, &from->coverage);
    gaps_merge(&into->gaps, &from->gaps);
}

outcome_t summary_conclude(summary_t *summary, findings_t *findings, pool_t *pool)
{
    events_conclude(&summary->events, findings, pool);
    profile_conclude(&summary->profile);
    gaps_conclude(&summary->gaps, findings, pool);
    return ending_conclude(&summary->ending, findings, pool);
}

void summary_free(summary_t *summary)
{
    world_free(&summary->world);
    ending_free(&summary->ending);
    events_free(&summary->events);
    profile_free(&summary->profile);
    coverage_free(&summary->coverage);
    gaps_free(&summary->gaps);
}
