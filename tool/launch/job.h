/* Runs the user's command so that, to the outside, this process behaves as the command does. */
#ifndef TOOL_LAUNCH_JOB_H
#define TOOL_LAUNCH_JOB_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct job_end {
    int error;       /* an errno value if the command could not be run, else 0 */
    int wait_status; /* as from waitpid */
} job_end_t;

/* Runs the command as a child and waits for it. Signals that are meant for the job reach it once,
 * and stay blocked here afterwards. If this process is killed, the child gets `orphan_signal`.
 * `running`, unless it is NULL, holds the child's ID for as long as it runs. */
job_end_t job_run(char *const *command, int orphan_signal, _Atomic pid_t *running);

/* Ends this process with the same exit status, or by the same signal. */
_Noreturn void job_exit_as(int wait_status);

#endif
