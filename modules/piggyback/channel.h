/* What the provider keeps of each communicator: whether its messages have headers, and its twin. */
#ifndef PIGGYBACK_CHANNEL_H
#define PIGGYBACK_CHANNEL_H

#include "provider.h"

#include <stdatomic.h>

#pragma GCC visibility push(hidden)

typedef struct channel {
    bool carries;
    bool has_twin;
    MPI_Comm twin;
    uint64_t nonblocking_twins; /* that were ever made from this one */

    /* While the twin of an MPI_Comm_idup is not known to be ready. */
    const strata_comm_t *_Atomic parent;
    MPI_Request request;
    atomic_flag lock;
} channel_t;

extern const strata_comm_observer_t channel_observer;

MPI_Comm channel_twin(const strata_comm_t *comm);

/* For a handle that `comm` does not know. */
const strata_comm_t *channel_meet(MPI_Comm handle);

/* Completes what is pending. The twins stay, for callbacks that run inside MPI_Finalize. */
void channels_finalize(void);

#pragma GCC visibility pop

static inline channel_t *channel_of(const strata_comm_t *comm)
{
    return strata_comm_storage(comm, provider.channel_key);
}

/* NULL if the handle is unknown. */
static inline const strata_comm_t *channel_find(MPI_Comm handle)
{
    if (strata_likely(handle == MPI_COMM_WORLD))
        return provider.world;
    const strata_comm_t *comm = provider.comms->find(handle);
    return comm != NULL ? comm : channel_meet(handle);
}

/* All members give the same answer, since one with a member of another world is foreign to all. */
static inline bool channel_carries(const strata_comm_t *comm)
{
    return comm != NULL ? channel_of(comm)->carries : provider.agreed;
}

#endif
