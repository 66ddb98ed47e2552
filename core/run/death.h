/* Records how a process ends. All of it is safe in a signal handler. */
#ifndef CORE_DEATH_H
#define CORE_DEATH_H

#include "core/run/snapshot.h"

#include <signal.h>

/* Saves a last snapshot, and has the node's other ranks save theirs: some launchers kill them
 * without warning when this one is gone. */
void death_record(ending_t ending);

/* The same in a signal's handler, whose `context` may be NULL. */
void death_record_signal(int signal, const void *where, const void *context);

/* The program is about to handle a request to end, and may be too stuck to obey. */
void death_foresee(const void *context);

/* A handler of the program's or of a library's is about to see a signal. It may recover, or end the
 * process in another way, and then the signal is recorded as the cause. */
void death_suspect(int signal, const void *where, bool blocked);
void death_acquit(void);

/* Acquits a signal whose handler has been left, as the thread's `mask` shows, unless it is
 * `arriving` again. */
void death_review(const sigset_t *mask, int arriving);

bool death_is_suspected(void);

#endif
