/* The service of the provider `stacks`: samples of every thread's stack, taken without MPI or
 * ptrace. The provider saves the latest few, and takes one by itself when the process dies. */
#ifndef STRATA_STACKS_H
#define STRATA_STACKS_H

#include <strata/module.h>

STRATA_BEGIN_DECLS

typedef struct strata_sampled {
    int32_t thread; /* the kernel's number for it */
    bool answered;  /* its stack is in the sample */
    /* It runs the application's code, or may: it is no idle helper of a library. */
    bool application;
    /* Outside MPI, it waits for other threads of the process with no time limit: at an OpenMP
     * barrier, for a lock or a condition, or to join one. So it cannot go on by itself. */
    bool waiting;
    bool whole; /* its stack reaches the thread's start */
} strata_sampled_t;

typedef struct strata_stacks {
    /* Samples all threads but Strata's own, and returns how many there are. The first `capacity`
     * are described in `threads`. It takes no lock that a thread of the program may hold, not even
     * malloc's, and gives up on a thread that does not answer. Call it on a thread of Strata's,
     * whose name starts with "strata-". */
    size_t (*sample)(strata_sampled_t *threads, size_t capacity);

    /* Drops the samples so far, since the program has moved on. */
    void (*forget)(void);
} strata_stacks_t;

#define STRATA_STACKS_SIGNATURE "strata_stacks_t 1"

static inline strata_status_t strata_stacks_subscribe(strata_instance_t *self,
                                                      const strata_stacks_t **service)
{
    return strata_service_subscribe(self, "stacks", STRATA_STACKS_SIGNATURE,
                                    (const void **)service);
}

STRATA_END_DECLS

#endif
