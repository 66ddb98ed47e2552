/* The findings that modules made inside the job. */
#ifndef TOOL_REPORT_ANALYSES_EVENTS_H
#define TOOL_REPORT_ANALYSES_EVENTS_H

#include "tool/report/analyses/gaps.h"
#include "tool/report/reader/payload.h"

typedef struct events {
    map_t findings; /* of finding_t */
} events_t;

/* The event is the `order`-th of its process. `rank` is the one from that process's snapshot, as an
 * event may come before the rank is known. */
void events_add(events_t *events, const payload_t *event, uint64_t order, uint32_t rank,
                gaps_t *gaps, pool_t *pool);
void events_merge(events_t *into, const events_t *from);
void events_conclude(const events_t *events, findings_t *findings);
void events_free(events_t *events);

#endif
