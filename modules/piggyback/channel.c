/* Makes and frees the twins of communicators, in the calls that all their members make. */
#include "channel.h"

#include "header.h"
#include "modules/operations/lock.h"

#include <stdlib.h>
#include <string.h>

/* A twin to be freed. Its communicator may be released where no MPI call is allowed. */
typedef struct leftover {
    MPI_Comm twin;
    struct leftover *next;
} leftover_t;

static leftover_t *_Atomic leftovers;
static _Atomic uint64_t live_twins;
static _Atomic bool met_foreigners;

static void free_leftovers(void)
{
    leftover_t *leftover = atomic_exchange(&leftovers, NULL);
    for (leftover_t *next = NULL; leftover != NULL; leftover = next) {
        next = leftover->next;
        library.Comm_free(&leftover->twin);
        free(leftover);
    }
}

static STRATA_COLD void settle(channel_t *channel)
{
    lock_take(&channel->lock);
    const strata_comm_t *parent = channel->parent;
    if (parent != NULL && library.Wait(&channel->request, MPI_STATUS_IGNORE) != MPI_SUCCESS) {
        channel->has_twin = false;
        live_twins--;
    }
    channel->parent = NULL;
    lock_give(&channel->lock);
    provider.comms->release(parent);
}

MPI_Comm channel_twin(const strata_comm_t *comm)
{
    if (comm == NULL)
        return MPI_COMM_NULL;
    channel_t *channel = channel_of(comm);
    if (strata_unlikely(channel->parent != NULL))
        settle(channel);
    return channel->has_twin ? channel->twin : MPI_COMM_NULL;
}

/* MPICH has 2048 communicators in all, and the program comes first. */
static bool all_have_room(MPI_Comm source, bool inter)
{
    int mine = live_twins < provider.config.twins, all = 0;
    if (library.Allreduce(&mine, &all, 1, MPI_INT, MPI_LAND, source) != MPI_SUCCESS)
        return false;
    /* So far each group has heard only from the other. */
    mine = mine && all;
    if (inter && library.Allreduce(&mine, &all, 1, MPI_INT, MPI_LAND, source) != MPI_SUCCESS)
        return false;
    return all != 0;
}

/* The twin inherits MPI_ERRORS_RETURN. */
static bool duplicate(MPI_Comm source, const strata_comm_t *comm, bool limited, channel_t *channel)
{
    MPI_Errhandler handler = errors_return(source);
    bool made = (!limited || all_have_room(source, comm->inter)) &&
                library.Comm_dup(source, &channel->twin) == MPI_SUCCESS;
    errors_restore(source, handler);
    return made;
}

/* Members cannot agree on anything here, so the limit is on a number that they all know. */
static bool duplicate_later(MPI_Comm source, const strata_comm_t *parent, channel_t *channel)
{
    if (channel_of(parent)->nonblocking_twins++ >= provider.config.twins ||
        library.Comm_idup(source, &channel->twin, &channel->request) != MPI_SUCCESS)
        return false;
    provider.comms->hold(parent);
    channel->parent = parent;
    return true;
}

static bool make_twin(const strata_comm_t *comm, const strata_comm_t *parent,
                      const strata_signature_t *function, channel_t *channel)
{
    /* Only a duplicate is born with attributes, whose callbacks must not run again for us. */
    if (strstr(function->name, "dup") == NULL)
        return duplicate(comm->handle, comm, function->kind != STRATA_KIND_INIT, channel);
    MPI_Comm source = channel_twin(parent);
    if (source == MPI_COMM_NULL)
        return false;
    return function->mode == STRATA_MODE_NONBLOCKING ? duplicate_later(source, parent, channel)
                                                     : duplicate(source, comm, true, channel);
}

static void begin_world(void)
{
    layout.final = true;
    provider.world = provider.comms->learn(MPI_COMM_WORLD);
    provider.comms->hold(provider.world);
    roll_call(provider.world);
    provider.agreed = layout.size > 0;

    int *tag_limit = NULL, found = 0;
    library.Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &tag_limit, &found);
    provider.tag_limit = found ? *tag_limit : 0;
    if (library.Comm_dup(MPI_COMM_SELF, &provider.trial) == MPI_SUCCESS)
        library.Comm_set_errhandler(provider.trial, MPI_ERRORS_RETURN);
}

static void created(const strata_comm_t *comm, const strata_comm_t *parent, strata_call_t *call,
                    void *storage)
{
    channel_t *channel = storage;
    if (call != NULL && call->function->kind == STRATA_KIND_INIT && !layout.final)
        begin_world();
    if (comm->foreign)
        met_foreigners = true;
    /* Another world may run another stack or none, and asking it could disturb it. */
    if (comm->foreign || !layout.final)
        return;
    channel->carries = provider.agreed;
    if (call == NULL)
        return;
    free_leftovers();
    channel->has_twin = make_twin(comm, parent, call->function, channel);
    live_twins += channel->has_twin;
}

static void freed(const strata_comm_t *comm, strata_call_t *call, void *storage)
{
    (void)call;
    (void)storage;
    channel_twin(comm);
    free_leftovers();
}

static void released(const strata_comm_t *comm, void *storage)
{
    (void)comm;
    const channel_t *channel = storage;
    leftover_t *leftover = channel->has_twin ? malloc(sizeof(*leftover)) : NULL;
    if (leftover == NULL)
        return;
    live_twins--;
    *leftover = (leftover_t){channel->twin, leftovers};
    while (!atomic_compare_exchange_weak(&leftovers, &leftover->next, leftover))
        continue;
}

const strata_comm_observer_t channel_observer = {sizeof(channel_observer), sizeof(channel_t),
                                                 created, freed, released};

/* Asking about a wrong handle runs an error handler, so we ask only if the answer can matter. */
const strata_comm_t *channel_meet(MPI_Comm handle)
{
    return met_foreigners && handle != MPI_COMM_NULL ? provider.comms->learn(handle) : NULL;
}

static void visit_twin(const strata_comm_t *comm, void *context)
{
    (void)context;
    channel_twin(comm);
}

void channels_finalize(void)
{
    provider.comms->each(visit_twin, NULL);
    free_leftovers();
}
