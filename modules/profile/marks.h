/* The times at which the kept phases ended. */
#ifndef PROFILE_MARKS_H
#define PROFILE_MARKS_H

#include <stdatomic.h>
#include <strata/base.h>

/* In ticks since MPI came up. It never moves or changes, but for `later`. */
typedef struct mark {
    uint64_t elapsed, in_mpi;
    struct mark *_Atomic later;
} mark_t;

void marks_start(void);

/* The caller keeps threads apart. */
void marks_add(void);

/* Safe in a signal handler. */
const mark_t *marks_first(size_t *count);

#endif
