/* A process's stack samples, as the user should see them. */
#ifndef TOOL_REPORT_METHODS_STACKS_SAMPLES_H
#define TOOL_REPORT_METHODS_STACKS_SAMPLES_H

#include "tool/report/reader/process.h"

#include <strata/stack_samples.h>

/* A frame as it was recorded. */
typedef struct raw_frame {
    strata_frame_kind_t kind;
    object_t *object; /* or NULL */
    uint64_t offset;
    const char *symbol; /* or NULL */
} raw_frame_t;

typedef struct frame_shown {
    /* Unless it is the application's, it may have a function and nothing else. */
    const place_t *place;
    size_t raw; /* the recorded frame that it comes from */
    bool is_region;
} frame_shown_t;

/* One thread in one sample. Its frames go from the outermost inwards. */
typedef struct trace {
    uint64_t place;  /* among the threads of its sample, from 1 */
    uint64_t thread; /* the kernel's number */
    uint64_t flags;
    uint64_t parent;     /* the place of the thread that started its OpenMP region, or 0, */
    uint64_t fork_depth; /* and how many of that one's recorded frames lead there */
    raw_frame_t *raw;
    size_t raw_count;
    cursor_t script; /* Python's traceback */

    frame_shown_t *frames;
    size_t count;
    const char *callee; /* the last frame's function, if that is not the application's */
    bool in_mpi;
    bool in_openmp; /* its innermost frames are that runtime's */
    bool wants_lock;
    bool in_region;
    bool is_worker;
    bool is_shown; /* it is no helper of a library */
} trace_t;

typedef struct sample {
    trace_t *traces;
    size_t count;
} sample_t;

typedef struct samples {
    sample_t items[STRATA_SAMPLES_KEPT + 1]; /* oldest first */
    size_t count;
    section_t section; /* as far as it could be read; zeros if there is none */
    const void *memo; /* equal for processes whose samples differ at most in the threads' numbers */
    bool steady;      /* each place holds the same thread in all samples */
} samples_t;

/* Only a thread that ended the process by a failure of its own is left marked as failed. Processes
 * share their traces, which hold until the next call for another process. */
samples_t samples_read(const process_t *process);

/* The one to show: that of a failure, else the latest in which the main thread answered. */
const sample_t *samples_latest(const samples_t *samples);

const trace_t *sample_trace(const sample_t *sample, uint64_t thread);

/* The steps of samples_read. The first corrects the kinds of a sample's frames by their names, and
 * the second makes the frames to show. `call` is the MPI function that a thread is known to be in.
 */
void sample_classify(sample_t *sample, symbols_t *symbols, bool prelinked);
void trace_resolve(trace_t *trace, symbols_t *symbols, const char *call);
void trace_add_script(trace_t *trace, symbols_t *symbols);
void sample_join_regions(sample_t *sample, symbols_t *symbols);

/* "MPI_Send" for MPI_Send, PMPI_Send and, if `fortran`, mpi_send_; else NULL. */
const char *mpi_function_of(const char *symbol, bool fortran, pool_t *pool);

static inline bool raw_frame_is_own(const raw_frame_t *frame)
{
    return frame->kind == STRATA_FRAME_PROGRAM || frame->kind == STRATA_FRAME_LIBRARY;
}

#endif
