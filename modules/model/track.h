/* One thread's models. The run is cut into windows, and a cell holds one edge's times in one
 * window.
 *
 * Only the thread changes its track, and `save` reads it at any moment. So nothing that `save` can
 * reach is ever freed, and a figure that it reads may be one visit out of date. */
#ifndef MODEL_TRACK_H
#define MODEL_TRACK_H

#include "meter.h"
#include "model.h"

enum {
    BUCKETS = 26,     /* each twice as wide as the one before */
    FIRST_BUCKET = 8, /* it ends at 2 to this power */
};

/* When a visit took place. */
typedef struct stamp {
    uint64_t length, began, phase;
    uint64_t visit; /* of its edge, from 1 */
} stamp_t;

typedef struct timing {
    uint64_t count, sum, least, most;
    double squares;
    stamp_t first_long; /* the earliest visit that was nearly as long as the longest */
    uint32_t buckets[BUCKETS];
} timing_t;

typedef struct cell {
    uint32_t edge; /* 0 while the cell is spare */
    uint32_t window;
    timing_t gap;  /* the code between the two calls, less the time without a core */
    timing_t call; /* the second call */
    uint64_t slept, lost;
    uint64_t in_files;              /* the part of `gap.sum` that the use of a disk can explain */
    uint64_t peak_slept, peak_lost; /* of the visit that took `gap.most` */
    uint64_t blocked;               /* in the call: asleep, and not between polls */
    struct cell *earlier;           /* of its edge, or the next spare one */
    const struct cell *older;       /* of all */
} cell_t;

typedef enum cut_kind {
    CUT_START,
    CUT_PHASE,
    CUT_LOOP,
    CUT_TIME,
} cut_kind_t;

/* Something that counts up, and begins a window each time that it has gone 2^shift further. */
typedef struct cutter {
    cut_kind_t kind;
    uint32_t state; /* at the head of a loop */
    unsigned shift;
    uint64_t latest;
    uint64_t scratch;
} cutter_t;

typedef struct window {
    cutter_t *cutter;
    uint64_t number; /* the cutter's count */
    uint64_t began, first_phase, last_phase;
    uint64_t others;     /* CPU time of the process's other threads */
    stamp_t others_woke; /* when they were first busy */
    uint32_t becomes;
} window_t;

/* What a thread knows of a state. `seen` and `period` count calls that do not poll. */
typedef struct stop {
    cutter_t cutter;
    uint64_t visits, seen, period;

    /* Its sends to MPI_PROC_NULL. */
    uint64_t voids;
    uint32_t void_edge; /* of the first */
    stamp_t first_void;
    const struct stop *older_void;
} stop_t;

typedef struct way {
    cell_t *latest;
    stop_t *to;
    uint64_t visits;
} way_t;

typedef struct track {
    /* Where the thread is. */
    const strata_state_t *state; /* of its latest call */
    uintptr_t frame;             /* of the call that it is in, or 0 */
    uint64_t since;              /* it entered or left that call */
    uint64_t moved;              /* it left the last call that does not poll */
    uint64_t phase;              /* of its latest call, or of the code after it */
    meter_t meter;

    /* The code since the last call, as far as MPI_Pcontrol has cut it into parts. */
    struct parts {
        uint64_t until; /* 0 if there are none */
        spent_t spent;
        uint64_t longest, phase;
    } parts;

    way_t *ways; /* by the edge's number */
    size_t way_count;
    stop_t **stops; /* by the state's number */
    size_t stop_count;
    stop_t *head; /* of the outermost loop that is going round */
    uint64_t calls;
    uint64_t marked;     /* the last moment at which a phase, a round or a window began */
    uint64_t head_phase; /* in which the head was last passed */
    cutter_t by_phase, by_time;

    const cell_t *_Atomic newest_cell;
    const stop_t *_Atomic newest_void; /* the states that have sent to MPI_PROC_NULL */
    cell_t *spare;
    size_t cells_in_use;
    _Atomic uint64_t joins; /* odd while windows are being joined */
    _Atomic uint32_t window_count;
    atomic_bool taken;
    struct track *older;
    window_t windows[];
} track_t;

/* NULL until the thread's first track_take. */
extern STRATA_THREAD_LOCAL track_t *track_mine __attribute__((visibility("hidden")));

bool track_open(void);
const track_t *track_newest(void);

/* These three give NULL if memory has run out, and the first also if too many threads call MPI. */
track_t *track_take(void);
way_t *track_add_way(track_t *track, const strata_edge_t *edge);
cell_t *track_add_cell(track_t *track, way_t *way, uint32_t edge);

/* windows.c. Begins a window if the cutter has gone far enough, and makes room for it. */
void windows_cut(track_t *track, cutter_t *cutter, uint64_t number, uint64_t phase);

static inline bool cutter_is_due(const cutter_t *cutter, uint64_t number)
{
    return number >> cutter->shift != cutter->latest >> cutter->shift;
}

static inline uint32_t track_window(const track_t *track)
{
    return atomic_load_explicit(&track->window_count, memory_order_relaxed) - 1;
}

/* Whether a visit takes the place of `first_long`. */
static inline bool is_much_longer(uint64_t length, const stamp_t *stamp)
{
    return length > stamp->length + stamp->length / 2 || stamp->visit == 0;
}

#endif
