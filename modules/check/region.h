/* The bytes that a buffer selects, and whether two such sets meet. */
#ifndef CHECK_REGION_H
#define CHECK_REGION_H

#include "check.h"

#pragma GCC visibility push(hidden)

/* `count` items of a held type, or as many bytes if it is NULL. */
typedef struct part {
    const strata_type_t *type;
    uintptr_t address;
    MPI_Count count;
} part_t;

typedef struct span {
    uintptr_t low, high;
} span_t;

/* All zero is empty. */
typedef struct region {
    uintptr_t low, high; /* its first byte, and the one after its last */
    MPI_Count bytes;
    int count, capacity;
    part_t first, *others;
    bool unknown; /* it could not be described, so nothing may be concluded */

    span_t *spans; /* sorted; made on demand */
    size_t span_count;
} region_t;

void region_add(region_t *region, const strata_type_t *type, uintptr_t address, MPI_Count count);
void region_free(region_t *region);

static inline const part_t *region_part(const region_t *region, int index)
{
    return index == 0 ? &region->first : &region->others[index - 1];
}

static inline bool region_is_solid(const region_t *region)
{
    return region->count == 1 && region->first.type == NULL;
}

static inline bool region_is_empty(const region_t *region)
{
    return region->count == 0 || region->unknown;
}

/* Fills `spans`. False if there are too many. */
bool region_flatten(region_t *region);

/* The region lies within pieces of `*width` bytes, from `low` on, which are the result apart. 0 if
 * it has no such pattern. */
uintptr_t region_period(const region_t *region, uintptr_t *width);

/* Exact, except that they say no if a region is unknown or has too many pieces. */
bool regions_meet(region_t *a, region_t *b);
bool region_meets_itself(region_t *region);

bool regions_are_equal(const region_t *a, const region_t *b);

/* A later datatype may get the address of one that is freed. */
void regions_forget_types(void);

#pragma GCC visibility pop

#endif
