/* Notes, for each OpenMP worker, where on its master's stack the region began. That is one store;
 * the stacks are joined only when there is a sample. */
#ifndef STACKS_OPENMP_H
#define STACKS_OPENMP_H

#include <strata/peril.h>
#include <sys/types.h>

void openmp_watch(void);

/* An address in the frame that started the thread's latest region, or 0. */
uintptr_t openmp_fork_of(pid_t thread);

/* Whether a function is the OpenMP runtime's, or one of our wrappers around it. */
bool openmp_is_runtime(const strata_binary_t *binary, uintptr_t function);

#endif
