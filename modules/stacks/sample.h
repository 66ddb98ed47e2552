/* One sample of all threads, in the form that is saved. */
#ifndef STACKS_SAMPLE_H
#define STACKS_SAMPLE_H

#include "unwind.h"

#include <strata/peril.h>
#include <strata/stacks.h>

enum {
    SAMPLE_TEXT = 1 << 17
};

typedef struct frame {
    uint64_t offset;
    uintptr_t sp;
    uintptr_t binary; /* its start, or 0 */
    uint32_t object;
    strata_frame_kind_t kind;
} frame_t;

typedef struct thread {
    strata_sampled_t facts;
    bool is_saved; /* a helper of MPI's, or a thread with no work, is not */
    unsigned flags;
    uint32_t first; /* of its frames, which go from the outermost inwards */
    uint32_t depth;
    uint32_t script; /* where Python's traceback of it starts in the text; 0 is an empty one */
    uintptr_t fork;  /* if it works in an OpenMP region: an address in the frame that started it */
} thread_t;

typedef struct sample {
    _Atomic uint64_t serial; /* 0 while it is being taken, and once it is dropped */
    uint32_t thread_count;
    uint32_t frame_count;
    uint32_t text_size;
    thread_t threads[STRATA_SAMPLE_THREADS];
    frame_t frames[STRATA_SAMPLE_FRAMES];
    char text[SAMPLE_TEXT];
} sample_t;

/* Fills in a thread, whose flags are set, from its stack. `cause` is the instruction at which a
 * signal struck it, or 0. */
void sample_keep(sample_t *sample, thread_t *thread, const raw_stack_t *stack, uintptr_t cause);

/* The first writes what another rank may have too, and the second the kernel's numbers of the
 * threads. The sample may be overwritten meanwhile. */
void sample_write(const sample_t *sample, strata_record_t *record);
void sample_write_threads(const sample_t *sample, strata_record_t *record);

/* `peril` is NULL if the sample was asked for. */
void sampler_take(sample_t *sample, const strata_peril_t *peril);

#endif
