/* What the programs share. A comment "expect: KIND SEVERITY RULE RANKS" marks the line of each
 * finding that a program must get, and it must get no other. */
#ifndef CASES_H
#define CASES_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, size;
static union {
    double reals[1 << 12];
    int integers[1 << 12];
} out[1], in[4];

static inline void begin(int level)
{
    MPI_Init_thread(NULL, NULL, level, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
}

/* So many of one type followed by so many of another. */
static inline MPI_Datatype joined(int count, MPI_Datatype type, int more, MPI_Datatype other)
{
    MPI_Datatype made;
    MPI_Aint lb, extent;
    MPI_Type_get_extent(type, &lb, &extent);
    MPI_Type_create_struct(2, (int[]){count, more}, (MPI_Aint[]){0, (count * extent + 7) / 8 * 8},
                           (MPI_Datatype[]){type, other}, &made);
    MPI_Type_commit(&made);
    return made;
}

#endif
