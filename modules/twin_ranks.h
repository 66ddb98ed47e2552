/* Turns world ranks into ranks of MPI_COMM_WORLD as a layer sees it, which a layer below may have
 * divided or renumbered. It remembers only the peers that it is asked for. */
#ifndef MODULES_TWIN_RANKS_H
#define MODULES_TWIN_RANKS_H

#include "modules/handle_table.h"

#include <strata/comm.h>

/* Set `world`, which must be held. One thread at a time. */
typedef struct twin_ranks {
    const strata_members_t *world;
    handle_table_t known; /* both ranks plus one */
} twin_ranks_t;

/* MPI_PROC_NULL for a rank that is no member. */
static inline int twin_rank_of(twin_ranks_t *ranks, int world_rank)
{
    const strata_members_t *world = ranks->world;
    if (strata_likely(world->lookup == NULL)) {
        int offset = world_rank - world->first;
        int rank = world->step == 1 || world->step == 0 ? offset : offset / world->step;
        bool member = rank >= 0 && rank < world->size && rank * world->step == offset;
        return member ? rank : MPI_PROC_NULL;
    }
    uint64_t key = (uint64_t)world_rank + 1;
    int rank = (int)(intptr_t)handle_table_get(&ranks->known, key) - 1;
    if (rank >= 0)
        return rank;
    for (rank = 0; rank < world->size; rank++) {
        if (world->lookup(world, rank) == world_rank) {
            handle_table_put(&ranks->known, key, (void *)((intptr_t)rank + 1));
            return rank;
        }
    }
    return MPI_PROC_NULL;
}

#endif
