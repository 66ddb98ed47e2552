/* Unwinds the calling thread's stack, and says which of its words decided the result. */
#ifndef PATHS_STACK_H
#define PATHS_STACK_H

#include <strata/base.h>

#pragma GCC visibility push(hidden)

enum {
    STACK_DEPTH = 1024, /* frames further out are not looked at */
};

/* A word of the stack, and the value that it had. */
typedef struct witness {
    const uintptr_t *word;
    uintptr_t value;
} witness_t;

typedef struct stack_frame {
    uintptr_t address; /* where the call that it has made returns to */
    const uintptr_t *bottom;
    uintptr_t frame_register, other_register;
} stack_frame_t;

typedef struct unwound {
    const uintptr_t *base;
    int count;
    stack_frame_t frames[STACK_DEPTH];
} unwound_t;

/* Finds the callers of the running function whose frame address is `base`. It takes microseconds,
 * and needs no library but the compiler's. */
void stack_unwind(unwound_t *stack, const uintptr_t *base);

/* Lists words such that any stack with this base and these values has these frames. They must be
 * compared in their order, as a word is known to be readable only if all before it are equal.
 * `witnesses` may be NULL. Returns their number, or 0 if no such list can be made. */
size_t stack_witnesses(const unwound_t *stack, witness_t *witnesses);

#pragma GCC visibility pop

#endif
