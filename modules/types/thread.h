/* What each thread that calls MPI keeps for itself. */
#ifndef TYPES_THREAD_H
#define TYPES_THREAD_H

#include "binary.h"
#include "shadow.h"

enum {
    THREAD_AREAS = 8,
    THREAD_BLOCKS = 8,
};

typedef struct thread {
    uintptr_t stack_low, stack_high; /* both 0 if they are unknown */
    bool is_first;

    struct stack_cache *stack_cache; /* one allocation, or NULL */

    block_t blocks[THREAD_BLOCKS]; /* that lately held a buffer in their midst */
    unsigned next_block;

    area_t areas[THREAD_AREAS];
    unsigned next_area;
    unsigned long long areas_generation;
} thread_t;

bool threads_open(void);

/* NULL without memory. */
thread_t *thread_get(void);

/* Whether the address is in the first thread's stack, and this is another thread. */
bool thread_borrows(const thread_t *thread, uintptr_t address);

static inline bool thread_stack_holds(const thread_t *thread, uintptr_t address)
{
    return address - thread->stack_low < thread->stack_high - thread->stack_low;
}

#endif
