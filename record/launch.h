/* Who this process is within its job, learnt from the launcher's traces and not from MPI. */
#ifndef RECORD_LAUNCH_H
#define RECORD_LAUNCH_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

typedef struct launch {
    bool launched; /* by an MPI launcher; otherwise the process is a job of its own */
    bool spawned;  /* by MPI_Comm_spawn */
    bool abrupt;   /* when a rank dies, the launcher kills the others without warning */
    int rank;      /* -1 if the launcher does not say, as are the next two */
    int size;
    int local_rank;
    /* Equal on all ranks of one world. A later launch rarely gets the same value, and then differs
     * in `launcher`. */
    uint64_t job;
    /* Equal on the ranks of one world on one node, and never used again. */
    uint64_t launcher;
    pid_t launcher_pid; /* of the process that started this node's ranks, else of this one */
} launch_t;

launch_t launch_identify(void);

/* How many ranks of the job this node has; 0 if the launcher does not say. Inline for the modules.
 */
static inline uint32_t launch_local_size(void)
{
    const char *size = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
    size = size != NULL ? size : getenv("MPI_LOCALNRANKS");
    if (size != NULL)
        return (uint32_t)strtoul(size, NULL, 10);
    uint32_t count = 0;
    const char *tasks = getenv("SLURM_GTIDS"); /* those of this node, separated by commas */
    for (; tasks != NULL && *tasks != '\0'; tasks = strchr(tasks + 1, ','))
        count++;
    return count;
}

/* Tells nodes apart even if their host names are equal. Its processes share their IDs and
 * their clocks. */
uint64_t launch_node(void);

/* When the process began, in clock ticks since boot; 0 if it is gone or a zombie. */
uint64_t launch_start_ticks(pid_t pid);

/* Whether the process sleeps or is stopped. */
bool launch_is_at_rest(pid_t pid);

/* Folds bytes into an identity. */
uint64_t launch_hash(uint64_t hash, const void *bytes, size_t size);

#endif
