/* Notes, for each OpenMP worker, where on its master's stack the region began. That is one store;
 * the stacks are joined only when there is a sample. */
#ifndef STACKS_OPENMP_H
#define STACKS_OPENMP_H

#include <strata/base.h>
#include <sys/types.h>

void openmp_watch(void);

/* On a worker, as it enters a region. */
void openmp_note_fork(const void *fork);

/* An address in the frame that started the thread's latest region, or 0. */
uintptr_t openmp_fork_of(pid_t thread);

bool openmp_is_runtime_file(const char *path);

/* Whether a function is one of ours around the runtime's. */
bool openmp_is_wrapper(uintptr_t function);

#endif
