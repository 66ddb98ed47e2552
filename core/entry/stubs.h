/* The code at the entry points. Each function has these stubs, which leave its arguments alone:
 *
 *   entry  the exported MPI_X: jumps to stub_entries[X]
 *   mark   notes the caller in strata_caller, and jumps to stub_heads[X]
 *   gate   what a Fortran binding calls for the C function X: jumps to stub_gates[X] if the
 *          thread's latest Fortran call has X's token and has not yet used it, else to
 *          stub_helpers[X]; so a binding's own queries and explicit PMPI calls go unseen
 *          (`strata prelink` finds it by the name strata_gate_MPI_X)
 *   trap   saves the arguments, and asks trap_handle what to do */
#ifndef CORE_STUBS_H
#define CORE_STUBS_H

#define STUB_ENTRY_SIZE 16
#define STUB_TRAP_SIZE 16
#define STUB_MARK_SIZE 64
#define STUB_GATE_SIZE 64

#define FRAME_INTEGERS 0
#define FRAME_EXTRA 64
#define FRAME_STACK 72
#define FRAME_STACK_WORDS 80
#define FRAME_CALLER 88
#define FRAME_VECTORS 96
#define FRAME_SIZE 224
#define FRAME_VECTOR_REGISTERS 8

/* How much of the stack a trapped call is taken to use. Only MPI_Pcontrol can need more. */
#define FRAME_DEFAULT_WORDS 32

#ifndef __ASSEMBLER__

#include "core/entry/function.h"

#if defined(__x86_64__)
#define FRAME_INTEGER_REGISTERS 6
#else
#define FRAME_INTEGER_REGISTERS 8
#endif

/* A call's arguments; after the call, integers[0] or vectors[0] holds its result. */
typedef struct frame {
    uintptr_t integers[8];
    uintptr_t extra; /* the stubs' own: on x86-64, how many vector registers a variadic call uses */
    const uintptr_t *stack;
    size_t stack_words;
    const void *caller; /* the return address */
    unsigned char vectors[FRAME_VECTOR_REGISTERS][16];
} frame_t;

enum {
    TRAP_DLSYM = FUNCTIONS /* a trap that belongs to no MPI function */
};

#pragma GCC visibility push(hidden)

extern const bool stubs_jump; /* and leave no frame of their own on the stack */

extern strata_function_t stub_entries[FUNCTIONS]; /* at first, the traps */
extern strata_function_t stub_heads[FUNCTIONS];
extern strata_function_t stub_gates[C_FUNCTIONS];
extern strata_function_t stub_helpers[C_FUNCTIONS];

strata_function_t stub_entry(int function);
strata_function_t stub_mark(int function);
strata_function_t stub_gate(int function);
strata_function_t stub_trap(int function);

/* Returns where the call goes on, or NULL if it is done and the frame holds its result. */
strata_function_t trap_handle(frame_t *frame, int function);

/* Calls `target` with the frame's arguments, and leaves the result in the frame. */
void frame_call(frame_t *frame, strata_function_t target);

#pragma GCC visibility pop

/* The call's integer and pointer arguments, from 0. */
static inline uintptr_t frame_argument(const frame_t *frame, size_t index)
{
    return index < FRAME_INTEGER_REGISTERS ? frame->integers[index]
                                           : frame->stack[index - FRAME_INTEGER_REGISTERS];
}

#endif
#endif
