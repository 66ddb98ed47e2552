/* Which record each communicator, window and file stands for. */
#ifndef COMM_REGISTRY_H
#define COMM_REGISTRY_H

#include "record.h"

#pragma GCC visibility push(hidden)

typedef enum space {
    SPACE_COMM = 0,
    SPACE_WINDOW,
    SPACE_FILE,
    SPACES,
} space_t;

/* After the library's first initialisation, and before its last finalisation. */
void registry_start(void);
void registry_stop(void);

/* After that finalisation. */
void registry_clear(void);

record_t *registry_get(space_t space, uint64_t key);

/* It holds `record` itself, and releases what the key stood for. */
void registry_put(space_t space, uint64_t key, record_t *record);

/* Unless another thread has been given the same handle meanwhile. */
void registry_remove(space_t space, uint64_t key, const record_t *record);

/* Has the library tell us when it frees the communicator or a duplicate of it. */
void registry_watch(MPI_Comm handle);

/* As in <strata/comm.h>. */
const strata_comm_t *registry_find(MPI_Comm handle);
const strata_comm_t *registry_learn(MPI_Comm handle);
const strata_comm_t *registry_of_window(MPI_Win window);
const strata_comm_t *registry_of_file(MPI_File file);
void registry_each(void (*visit)(const strata_comm_t *comm, void *context), void *context);

#pragma GCC visibility pop

#endif
