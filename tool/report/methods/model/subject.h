/* One rank's models, as the module `model` saved them. Times are nanoseconds, and moments are by
 * the wall clock of the first rank's node, once the clocks have been aligned. */
#ifndef TOOL_REPORT_METHODS_MODEL_SUBJECT_H
#define TOOL_REPORT_METHODS_MODEL_SUBJECT_H

#include "tool/report/methods/model/specimen.h"

enum {
    MODEL_FULL_SHARE = 255,
};

typedef struct timing {
    double count, sum, squares, least, most;
    double began, visit; /* of the earliest visit that was nearly as long as the longest */
    uint64_t phase;
    uint8_t shares[MODEL_BUCKETS]; /* of the sum, by the binary logarithm of a visit's time */
} timing_t;

/* The visits to one edge in one window. */
typedef struct cell {
    size_t window;
    double before; /* visits in earlier cells */
    timing_t gap;  /* the code between the calls, on the core or asleep */
    timing_t call; /* the second call */
    double slept, lost, in_files, peak_slept, peak_lost, blocked;
} cell_t;

typedef struct track track_t;

/* One thread's visits to one edge. */
typedef struct series {
    uint64_t key;
    node_t from, to;
    const track_t *track;
    cell_t *cells; /* in order, and none is empty */
    size_t cell_count;
    cell_t all;
} series_t;

typedef enum cut {
    CUT_START,
    CUT_PHASE,
    CUT_LOOP,
    CUT_TIME,
} cut_t;

typedef struct window {
    cut_t cut;
    node_t head; /* of CUT_LOOP's loop */
    double began, ended;
    uint64_t first_phase, last_phase;
    double own, slept, lost, visits; /* of all gaps */
    double others;                   /* CPU time of the process's other threads */
    double others_woke;              /* when they were first busy, or 0 */
    uint64_t others_phase;
} window_t;

/* Where a thread was when its rank last saved. */
typedef struct position {
    node_t node; /* its `call` is NULL if the thread had ended */
    bool inside;
    double now, since;
    double moved; /* when its last call that does not poll returned */
    uint64_t phase;
    double slept, lost;
} position_t;

/* The sends of one state to MPI_PROC_NULL. */
typedef struct voids {
    uint64_t edge; /* the key of the first one's */
    node_t node;
    uint64_t count, visits; /* the second counts all calls of the state */
    double began;
    uint64_t phase;
} voids_t;

struct track {
    const struct subject *subject;
    position_t position;
    uint64_t phase_stride; /* phases in each window that MPI_Pcontrol began */
    window_t *windows;     /* at least one */
    size_t window_count;
    series_t *series; /* in the order of their keys */
    size_t series_count;
    voids_t *voids;
    size_t void_count;
    double own, lost, others;
};

typedef struct model_options {
    bool histograms;
    uint64_t clusters;
    double least;
} model_options_t;

typedef struct subject {
    uint32_t rank;
    uint64_t host;
    double clock_lead; /* by so much its own clock is ahead of the moments here */
    bool finalized;
    uint64_t last_phase;
    model_options_t options;
    track_t *tracks;
    size_t track_count;
    const track_t *main; /* the one with the most time */
} subject_t;

/* NULL if the section makes no sense. */
subject_t *model_subject_read(const specimen_t *specimen);
void model_subject_free(subject_t *subject);

/* NULL if the thread never took that edge. */
const series_t *model_series_find(const track_t *track, uint64_t key);

/* The same, in the thread of the rank that took it most often. */
const series_t *model_series_of_rank(const subject_t *subject, uint64_t key);

void model_cell_add(cell_t *into, const cell_t *other);

static inline uint32_t series_rank(const series_t *series)
{
    return series->track->subject->rank;
}

static inline const window_t *series_window(const series_t *series, const cell_t *cell)
{
    return &series->track->windows[cell->window];
}

/* How often such an edge is taken is a measure of waiting, and so may its time be. */
static inline bool series_polls(const series_t *series)
{
    return series->from.polls && series->to.polls;
}

#endif
