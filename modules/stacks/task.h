/* What the kernel tells of this process's threads. Nothing here allocates or locks. */
#ifndef STACKS_TASK_H
#define STACKS_TASK_H

#include <strata/base.h>
#include <sys/types.h>

pid_t task_self(void);

/* Lists all threads but Strata's own, and returns how many it has listed. */
size_t task_list(pid_t *threads, size_t capacity);

typedef enum task_state {
    TASK_GONE,
    TASK_RUNNING, /* or the kernel does not say */
    TASK_BLOCKED,
} task_state_t;

/* Where a thread is blocked. */
typedef struct task_stop {
    uintptr_t sp;
    uintptr_t pc;
    bool in_call;
    bool for_ever; /* on a futex, with no time limit */
} task_stop_t;

task_state_t task_look(pid_t thread, task_stop_t *stop);

/* False unless the thread runs or is ready to. Bit 0 of `blocked` is for signal 1. */
bool task_runs(pid_t thread, uint64_t *blocked);

/* The clock of its time on a processor. */
clockid_t task_clock(pid_t thread);
pid_t task_of_clock(clockid_t clock);

#endif
