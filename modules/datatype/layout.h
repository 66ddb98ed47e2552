/* A layout is a tree: its parts are repetitions of other layouts, and its leaves are basic types.
 */
#ifndef DATATYPE_LAYOUT_H
#define DATATYPE_LAYOUT_H

#include <stdatomic.h>
#include <strata/datatype.h>

#pragma GCC visibility push(hidden)

#ifdef OPEN_MPI
#define LIKE_OPEN_MPI true
#else
#define LIKE_OPEN_MPI false
#endif

typedef struct layout layout_t;

/* `count` items of `child`, which has data, `stride` apart. */
typedef struct part {
    layout_t *child;
    MPI_Aint displacement, stride;
    MPI_Count count;
    MPI_Count offset; /* of its data within the layout's */
} part_t;

/* A lower or an upper bound, while parts are added and afterwards. */
typedef struct bound {
    MPI_Aint value;
    bool known;
    bool marked; /* by MPI_Type_create_resized, MPI_LB or MPI_UB */
} bound_t;

struct layout {
    strata_type_t public;       /* first, so that each leads to the other */
    const strata_basic_t *leaf; /* the one basic type that a walk meets, or NULL */
    bound_t lower, upper;
    int alignment;
    bool broken; /* a child was missing */
    atomic_size_t holders;

    atomic_bool committed;
    unsigned references; /* that the program has to its handle; under the registry's lock */

    size_t part_count;
    part_t parts[];
};

/* An empty layout with room for so many parts, held once. The next three accept a null `layout`,
 * and one that is given a null `child` fails at the end, so a builder checks only its result. */
layout_t *layout_begin(MPI_Count parts);
void layout_add(layout_t *layout, layout_t *child, MPI_Aint displacement, MPI_Count count,
                MPI_Aint stride);
layout_t *layout_end(layout_t *layout);

/* Rounds the extent up to a multiple of the strictest alignment in it. */
void layout_pad(layout_t *layout);
void layout_resize(layout_t *layout, MPI_Aint lb, MPI_Aint extent);

const strata_type_t *layout_part(const strata_type_t *type, size_t index, MPI_Count *count);
void layout_part_place(const strata_type_t *type, size_t index, MPI_Aint *displacement,
                       MPI_Aint *stride);
void layout_hold(const strata_type_t *type);
void layout_release(const strata_type_t *type);

/* Products and sums of a program's arguments may overflow, and then wrap as the library's do. */
static inline MPI_Aint scaled(MPI_Count count, MPI_Aint step)
{
    return (MPI_Aint)((uint64_t)count * (uint64_t)step);
}

static inline MPI_Aint moved(MPI_Aint place, MPI_Aint distance)
{
    return (MPI_Aint)((uint64_t)place + (uint64_t)distance);
}

#pragma GCC visibility pop

#endif
