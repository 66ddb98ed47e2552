/* Works out a rank's place in a communicator, at its first collective. */
#include "collective_group.h"

#include "checksum.h"

#include <stdlib.h>

static size_t storage_key;

static void forget(const strata_comm_t *comm, void *storage)
{
    (void)comm;
    free(((group_t *)storage)->edges);
}

strata_status_t groups_open(strata_instance_t *self)
{
    const strata_comm_observer_t observer = {sizeof(observer), sizeof(group_t), .released = forget};
    return checksum.comms->observe(self, &observer, &storage_key);
}

static void find_place(group_t *group, const strata_comm_t *comm)
{
    int owner = -1;
    group->below = span_of(comm->local);
    while (owner != comm->rank) {
        group->parent = owner;
        group->seat = 0;
        while (span_part(group->below, group->seat).end <= comm->rank)
            group->seat++;
        group->below = span_part(group->below, group->seat);
        owner = group->below.first++;
    }
    group->side = strata_members_world_rank(comm->local, 0) > strata_comm_world_rank(comm, 0);
}

/* In a graph, the n-th block for a neighbour is its n-th block from us. */
static void number_repeats(const int *neighbors, int count, int *edges)
{
    for (int i = 0; i < count; i++) {
        int earlier = i - 1;
        while (earlier >= 0 && neighbors[earlier] != neighbors[i])
            earlier--;
        edges[i] = earlier >= 0 ? edges[earlier] + 1 : 0;
    }
}

/* In a grid, what is sent down comes from above, also if one rank is on both sides. */
static bool number_edges(group_t *group, const strata_comm_t *comm)
{
    int destinations = comm->destination_count;
    if (destinations + comm->source_count == 0)
        return true;
    group->edges = calloc((size_t)destinations + (size_t)comm->source_count, sizeof(int));
    if (group->edges == NULL)
        return false;
    if (comm->topology != MPI_CART) {
        number_repeats(comm->destinations, destinations, group->edges);
        number_repeats(comm->sources, comm->source_count, group->edges + destinations);
        return true;
    }
    for (int i = 0; i < destinations; i++) {
        group->edges[i] = i ^ 1;
        group->edges[destinations + i] = i;
    }
    return true;
}

/* MPI forbids two threads to call collectives on one communicator at once. */
group_t *group_prepare(const strata_comm_t *comm)
{
    if (comm == NULL || comm->foreign || !comm->unique)
        return NULL;
    group_t *group = strata_comm_storage(comm, storage_key);
    if (!group->prepared) {
        find_place(group, comm);
        group->prepared = number_edges(group, comm);
    }
    return group->prepared ? group : NULL;
}
