/* Makes the ranks of a job print a message once between them, without MPI. */
#ifndef RECORD_ONCE_H
#define RECORD_ONCE_H

#include "record/launch.h"

/* Prints `text` on stderr unless another rank does, or has. Never waits. */
void once_warn(const launch_t *launch, const char *text);

/* The same, for a process that is about to exit with an error. It returns only when the text is
 * out, since the launcher kills all ranks when the first one exits. */
void once_fail(const launch_t *launch, const char *text);

#endif
