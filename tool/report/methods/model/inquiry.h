/* The search for anomalies. Each test adds evidence, and the verdict makes findings of it. */
#ifndef TOOL_REPORT_METHODS_MODEL_INQUIRY_H
#define TOOL_REPORT_METHODS_MODEL_INQUIRY_H

#include "tool/report/methods/method.h"
#include "tool/report/methods/model/cohort.h"
#include "tool/report/methods/model/visits.h"

typedef enum cause {
    CAUSE_COMPUTED,
    CAUSE_SLEPT,
    CAUSE_FILES,
    CAUSE_BLOCKED, /* asleep in a call */
    CAUSE_THREAD,  /* another thread of the process was busy */
    CAUSE_CROWDED, /* something else had the core */
    CAUSE_STALLED, /* all ranks wait in MPI */
    CAUSE_DETOUR,  /* other calls than in the baseline */
} cause_t;

typedef enum extent {
    EXTENT_PASSING,
    EXTENT_THROUGHOUT,
    EXTENT_OPEN, /* it had not ended when the rank last saved */
} extent_t;

/* That one rank took too long on one edge. */
typedef struct evidence {
    const track_t *track;
    const series_t *series; /* NULL if no thread has got to the second call */
    node_t from, to;        /* the second's `call` may be NULL */
    cause_t cause;
    extent_t extent;
    bool by_baseline;
    bool is_void;    /* a detour that is a send to MPI_PROC_NULL, at `from` */
    double strength; /* the time beyond all that is tolerated */
    double noise;    /* the same of the next rank, which is taken to be well */
    double observed, expected, slept, lost, others;
    double visits; /* those that the times are of */
    double visit;  /* the first of them */
    double bursts;
    double began, ended;
    size_t window;
    uint64_t phase;
    ranks_t phases; /* all in which it showed */
} evidence_t;

typedef struct inquiry {
    const conclusion_t *conclusion;
    model_options_t options;
    cohort_t run;
    cohort_t *baselines;
    size_t baseline_count;
    double floor; /* the least that an anomaly costs */
    evidence_t *evidence;
    size_t evidence_count;
} inquiry_t;

/* Evidence below this part of the floor is dropped. The rest may add up over a rank's edges. */
#define EVIDENCE_SHARE 0.125

/* baselines.c. Adds those that fit the run, and a finding for each that is of no use. */
void model_choose_baselines(inquiry_t *inquiry, const sample_t *(*sample_of)(const summary_t *));

/* The tests. The first two take a widened group. */
void model_find_episodes(inquiry_t *inquiry, const group_t *group);
void model_find_steady(inquiry_t *inquiry, const group_t *group);
void model_find_common(inquiry_t *inquiry, const group_t *group);
void model_find_threads(inquiry_t *inquiry);
void model_find_crowding(inquiry_t *inquiry);
void model_find_stuck(inquiry_t *inquiry);
void model_find_detours(inquiry_t *inquiry);

/* detours.c. The latest edge that only one rank took, and against its habit; or NULL. */
const series_t *model_last_detour(const inquiry_t *inquiry);
bool model_is_recent(const inquiry_t *inquiry, const series_t *detour, double stopped);
evidence_t model_detour_evidence(const series_t *series, const cell_t *cell);

/* voids.c. Whether one rank alone has sent to MPI_PROC_NULL against its habit. */
bool model_find_void(const inquiry_t *inquiry, evidence_t *evidence);

/* outliers.c. Whether the evidence holds among all ranks of the run, kept or not. */
bool model_is_outlier(const inquiry_t *inquiry, const evidence_t *evidence);

/* Adds the ranks that were not kept, and stand out as the evidence's does. True if there are more.
 */
bool model_add_fellows(const inquiry_t *inquiry, const evidence_t *evidence, ranks_t *ranks);

/* evidence.c */
evidence_t model_evidence_of(const series_t *series);

/* Adds a cell's visits, and what they should have taken by the clock on the wall. Cells come in
 * order. */
void model_evidence_add(evidence_t *evidence, const cell_t *cell, gauge_t gauge, double expected);
void model_evidence_add_phase(evidence_t *evidence, uint64_t phase);

/* Takes it over. Of two for one series the weightier stays. CAUSE_COMPUTED may become
 * CAUSE_SLEPT. */
void model_evidence_file(inquiry_t *inquiry, evidence_t evidence, double usually_slept);

static inline double evidence_excess(const evidence_t *evidence)
{
    return evidence->cause == CAUSE_THREAD ? evidence->others
                                           : evidence->observed - evidence->expected;
}

/* How many of the greatest strengths stand clear of the rest, at most `most`. `noise` gets the next
 * one, and `least` the last of them. */
size_t model_standing_out(const double *strengths, size_t count, size_t most, double *least,
                          double *noise);

#endif
