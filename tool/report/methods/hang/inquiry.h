/* One scene, prepared for a verdict. */
#ifndef TOOL_REPORT_METHODS_HANG_INQUIRY_H
#define TOOL_REPORT_METHODS_HANG_INQUIRY_H

#include "tool/report/methods/hang/hang.h"

/* A time for which the watchdogs found the job hung. */
typedef struct episode {
    uint64_t number;
    uint64_t ms; /* the least that any rank was idle for, or 0 */
    scene_t scene;
} episode_t;

/* What the ranks say of the job as a whole. */
typedef struct census {
    ranks_t silent;
    uint32_t any_flags;
    bool all_still, all_pictured, all_finished;
    uint64_t least_idle_ms;
    uint64_t episode; /* the latest that a rank is still in, or 0 */
} census_t;

typedef struct inquiry {
    conclusion_t *conclusion;
    uint32_t size;
    const scene_t *scene;
    census_t census;
    ledger_t ledger;
    web_t guess;
    teller_t teller;
} inquiry_t;

/* `latest` is false for the scene of a stall. The inquiry must not move until it is closed. */
void inquiry_open(inquiry_t *inquiry, conclusion_t *conclusion, scene_t *scene, bool latest);
void inquiry_close(inquiry_t *inquiry);

/* Whether some rank is in MPI. */
bool inquiry_is_awaited(const inquiry_t *inquiry);

/* Both complete the findings from the index `first` on. */
void inquiry_label(findings_t *findings, size_t first, const char *kind, strata_severity_t severity,
                   precedence_t precedence);
void inquiry_prefix(findings_t *findings, size_t first, const char *prefix, pool_t *pool);

/* The first returns the episode that has not ended, or 0; the second tells of all others. */
uint64_t conclude_latest(hang_state_t *state, conclusion_t *conclusion);
void conclude_stalls(hang_state_t *state, conclusion_t *conclusion, uint64_t lasting);

#endif
