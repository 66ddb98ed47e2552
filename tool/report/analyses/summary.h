/* All that the report keeps of some processes of one job. A summary is made for each node and then
 * merged, in any order and grouping. A new analysis is a method: see methods/method.h. */
#ifndef TOOL_REPORT_ANALYSES_SUMMARY_H
#define TOOL_REPORT_ANALYSES_SUMMARY_H

#include "tool/report/analyses/coverage.h"
#include "tool/report/analyses/ending.h"
#include "tool/report/analyses/events.h"
#include "tool/report/analyses/profile.h"
#include "tool/report/analyses/world.h"

/* All zero is empty. */
typedef struct summary {
    world_t world;
    ending_t ending;
    events_t events;
    profile_t profile;
    coverage_t coverage;
    gaps_t gaps;
    map_t states; /* of the methods */
} summary_t;

struct study;

void summary_add_process(summary_t *summary, const process_t *process, const struct study *study);
void summary_add_event(summary_t *summary, const payload_t *event, event_source_t source,
                       const struct study *study);
void summary_merge(summary_t *into, const summary_t *from);

/* Of a summary that has not concluded. */
void summary_archive(archive_t *archive, summary_t *summary);

/* The last step, which runs once, on the summary of a whole job. */
outcome_t summary_conclude(summary_t *summary, findings_t *findings, const struct study *study);

void summary_free(summary_t *summary);

#endif
