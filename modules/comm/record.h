/* The record of one communicator, and the modules that hear of its life. */
#ifndef COMM_RECORD_H
#define COMM_RECORD_H

#include "group.h"
#include "modules/handle_table.h"

#pragma GCC visibility push(hidden)

typedef struct record {
    strata_comm_t public; /* first, so that each leads to the other */
    group_t *local, *peers;
    int *neighbors;
    bool permanent; /* predefined, so holds are not counted */
    atomic_size_t holders;
    atomic_bool freeing; /* a call that we see is freeing it */
    uint64_t serial;     /* orders those with one identity */

    /* What tells its children apart: how many calls all members have made on it, and for each
     * group and tag, how many calls of MPI_Comm_create_group. */
    _Atomic uint64_t children;
    handle_table_t subgroups;
} record_t;

strata_status_t record_observe(strata_instance_t *self, const strata_comm_observer_t *observer,
                               size_t *storage_key);

/* Held once, with no identity yet, or NULL. The second asks nothing of the library. */
record_t *record_describe(MPI_Comm handle);
record_t *record_duplicate(MPI_Comm handle, const record_t *original);

void record_tell_created(record_t *record, const record_t *parent, strata_call_t *call);
void record_tell_freed(record_t *record, strata_call_t *call);

void record_hold(const strata_comm_t *comm);
void record_release(const strata_comm_t *comm);

/* topology.c. False without memory. */
bool topology_describe(record_t *record);
bool topology_copy(record_t *record, const record_t *original);

#pragma GCC visibility pop

#endif
