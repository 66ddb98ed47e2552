/* Walks a stack by the binaries' unwind tables. libunwind and libgcc would take the loader's lock
 * or trust the stack, and need registers that a sleeping thread does not reveal. */
#ifndef STACKS_UNWIND_H
#define STACKS_UNWIND_H

#include "machine.h"

#include <strata/stack_samples.h>

enum {
    UNWIND_INNER = 192, /* of a deeper stack, these and the outermost frames are kept */
    UNWIND_OUTER = STRATA_SAMPLE_DEPTH - UNWIND_INNER - 1,
};

typedef struct raw_frame {
    uintptr_t address;  /* within the call, or of the interrupted instruction; 0 for a gap */
    uintptr_t function; /* its start, or 0 */
    uintptr_t sp;
    bool interrupted;
} raw_frame_t;

typedef struct raw_stack {
    raw_frame_t frames[STRATA_SAMPLE_DEPTH]; /* innermost first */
    size_t count;
    bool whole; /* it reaches the start of the thread */
} raw_stack_t;

/* Only the program counter and the stack pointer need be known. */
void unwind(const registers_t *innermost, raw_stack_t *stack);

#endif
