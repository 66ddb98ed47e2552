/* Where one process is, by its stack samples. */
#ifndef TOOL_REPORT_METHODS_STACKS_SPOT_H
#define TOOL_REPORT_METHODS_STACKS_SPOT_H

#include "tool/report/reader/process.h"

typedef struct spot {
    /* The innermost frame of the application whose function is on the stack in all samples, at the
     * line that most of them show; NULL if there is none. */
    const place_t *where;
    const char *callee; /* the function outside the application that all samples are in, or NULL */
    bool in_mpi;        /* that function is MPI's */
    bool asleep;        /* all samples found it blocked in a system call */
    bool in_region;     /* it is in an OpenMP region */
} spot_t;

/* `thread` is the kernel's number. With 0, or for a thread that only waits for others of the
 * process (at an OpenMP barrier, or to join them), the answer is for the thread that holds them
 * up. False if the process has no sample. */
bool stacks_spot(const process_t *process, uint64_t thread, spot_t *spot);

/* Where the thread was that ended the process. False if that is not known. */
bool stacks_failure(const process_t *process, spot_t *spot);

#endif
