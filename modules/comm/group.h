/* The world ranks of a group's members, in as little memory as their pattern allows. */
#ifndef COMM_GROUP_H
#define COMM_GROUP_H

#include <stdatomic.h>
#include <strata/comm.h>

#pragma GCC visibility push(hidden)

/* In a grid, one dimension, fastest first. Otherwise a stretch of members with one step. */
typedef struct stretch {
    int ranks; /* of a dimension, how many; of a stretch, the first */
    int world, step;
} stretch_t;

typedef struct group {
    strata_members_t public; /* first, so that each leads to the other */
    uint64_t hash;           /* of the world ranks, in their order */
    bool foreign;
    atomic_size_t holders;
    size_t count;
    stretch_t stretches[];
} group_t;

/* Held once, or NULL. A null `world_ranks` stands for 0, 1, 2 and so on. */
group_t *group_make(const int *world_ranks, int size);

group_t *group_hold(group_t *group);
void group_release(group_t *group);

#pragma GCC visibility pop

#endif
