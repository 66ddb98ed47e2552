/* The findings that modules made inside the job. */
#ifndef TOOL_REPORT_ANALYSES_EVENTS_H
#define TOOL_REPORT_ANALYSES_EVENTS_H

#include "tool/report/analyses/gaps.h"
#include "tool/report/analyses/shared.h"

typedef struct events {
    map_t findings; /* as they were recorded */
    map_t blames;   /* by cause */
    shared_t shared;
} events_t;

/* Where an event comes from. */
typedef struct event_source {
    uint64_t order; /* among the events of its process */
    uint32_t rank;  /* by that process's snapshot, as an event may come before the rank is known */
    const payload_t *snapshot; /* or NULL */
} event_source_t;

void events_add(events_t *events, const payload_t *event, event_source_t source, gaps_t *gaps,
                pool_t *pool);
void events_merge(events_t *into, const events_t *from);
void events_archive(archive_t *archive, void *events);
void events_conclude(events_t *events, findings_t *findings, pool_t *pool);
void events_free(events_t *events);

#endif
