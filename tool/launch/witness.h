/* Tells a signal that was sent to this process alone from one sent to its whole group.
 *
 * Ctrl-C, timeout(1) and batch systems signal the group, so the job has the signal already, and
 * mpirun takes a second one as an order to quit without cleaning up. The kernel does not say how a
 * signal was addressed. So an idle child stays in the group: only the second kind reaches it. */
#ifndef TOOL_LAUNCH_WITNESS_H
#define TOOL_LAUNCH_WITNESS_H

#include <signal.h>
#include <stdbool.h>

typedef struct witness {
    pid_t pid; /* -1 if it could not be started; then it sees nothing */
    int socket;
} witness_t;

/* Call it with the signals of interest blocked. */
witness_t witness_start(void);

/* Whether the signal that this process has just taken went to the group. */
bool witness_saw(const witness_t *witness, int number);

void witness_stop(const witness_t *witness);

#endif
