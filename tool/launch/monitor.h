/* Watches a job beside its launcher, to report a hang or a deadlock while it lasts. */
#ifndef TOOL_LAUNCH_MONITOR_H
#define TOOL_LAUNCH_MONITOR_H

#include <stdbool.h>
#include <sys/types.h>

/* All zero if there is none. It is a child process, so nothing that befalls it harms the job. */
typedef struct monitor {
    pid_t pid;
    struct monitor_shared *shared;
    const char *directory;
} monitor_t;

monitor_t monitor_start(const char *directory);

/* Where to put the ID of a launcher, which it kills if that outlives a job that the watchdogs have
 * ended. Open MPI 4's may hang or crash if ranks were in MPI_Finalize. NULL with no monitor. */
_Atomic pid_t *monitor_launcher(const monitor_t *monitor);

typedef struct monitored {
    bool told;  /* it has reported the job as stuck, and has not seen it move since */
    bool ended; /* by the watchdogs */
} monitored_t;

monitored_t monitor_stop(const monitor_t *monitor);

#endif
